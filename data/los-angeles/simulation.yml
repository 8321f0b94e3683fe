# The settings of the simulated cases. Each is marked:
#   paper     Weiss et al. (1999) state it
#   fitted    the paper states a sign, an order or a result, and we chose a value that reproduces it
#   assumed   the paper's prose is silent, and we chose it
# `shares` is the share of cases with each value, and `effect` the true coefficient on the log odds scale.
# Descriptions of the variables are inferred from their names where the prose gives none. We also assume that
# the variables are independent, apart from the two races, and that values are missing completely at random.
seed: 1999
defendants: {value: 5200, basis: fitted}
charged: {value: 0.178, basis: paper}  # of the first analysis's cases
blocks:
  - analysis: null  # in every analysis
    complete: {value: 4600, basis: assumed}
    variables:
      VICTOTMO: {means: Number of victims less one, shares: [0.9359, 0.0507, 0.0095, 0.0029, 0.001], effect: 1.1, basis: [fitted, fitted]}
      PREPLAN: {means: Premeditated, shares: [0.86, 0.14], effect: 0.9, basis: [assumed, fitted]}
      STRANGR: {means: Victim and defendant were strangers, shares: [0.76, 0.24], effect: 0.7, basis: [assumed, fitted]}
      PRIRMDR: {means: Defendant had murdered before, shares: [0.98, 0.02], effect: 1.6, basis: [assumed, fitted]}
      OTHFLNY: {means: Another felony at the same time, shares: [0.75, 0.25], effect: 0.04, basis: [assumed, fitted]}
  - analysis: people
    complete: {value: 4107, basis: paper}
    variables:
      NDRUNK: {means: No drunkenness, shares: [0.12, 0.88], effect: 0.22, basis: [assumed, fitted]}
      NRELATED: {means: Victim and defendant were unrelated, shares: [0.1, 0.9], effect: 0.6, basis: [assumed, fitted]}
      LAWOFCR: {means: Victim was a law officer, shares: [0.99, 0.01], effect: -1.9, basis: [assumed, fitted]}
      VICFEM: {means: Victim was female, shares: [0.85, 0.15], effect: 0.55, basis: [assumed, fitted]}
      LATSTORY: {means: Newspaper articles on the case, shares: [0.875, 0.097, 0.022, 0.005, 0.001], effect: 0.45, basis: [fitted, fitted]}
      DEFAGE:
        means: Defendant's age
        levels: [D18-20, D21-25, D26-35, D36+]
        shares: [0.3, 0.3, 0.25, 0.15]
        effect: [0.6, 0.52, 0.08, 0]
        basis: [assumed, fitted]
      VICAGE:
        means: Victim's age
        levels: [V0-17, V18-29, V30-44, V45-64, V65+]
        shares: [0.13, 0.44, 0.27, 0.11, 0.05]
        effect: [0, 0.08, 0.48, 0.98, 1.7]
        basis: [assumed, fitted]
  - analysis: crime
    complete: {value: 4269, basis: paper}
    variables:
      NDOMESTC: {means: Not a domestic dispute, shares: [0.09, 0.91], effect: 0.08, basis: [assumed, fitted]}
      NDRGDEAL: {means: No drug deal, shares: [0.1, 0.9], effect: -0.4, basis: [assumed, fitted]}
      DWEAPON: {means: Defendant had a weapon, shares: [0.55, 0.45], effect: 0.27, basis: [assumed, fitted]}
      RAPE: {means: Victim was raped, shares: [0.987, 0.013], effect: 3.6, basis: [assumed, fitted]}
      OTHERSX: {means: Another sexual offence, shares: [0.99, 0.01], effect: 0.2, basis: [assumed, fitted]}
      GAGGED: {means: Victim was gagged, shares: [0.985, 0.015], effect: 1.4, basis: [assumed, fitted]}
      TORTURE: {means: Victim was tortured, shares: [0.985, 0.015], effect: 1.7, basis: [assumed, fitted]}
  - analysis: race
    complete: {value: 3956, basis: paper}
    variables:
      "VICRACE:DEFRACE":
        means: Victim's race, defendant's race
        levels: ["Black:Black", "Black:Hispanic", "Black:Other", "Hispanic:Black", "Hispanic:Hispanic",
                 "Hispanic:Other", "Other:Black", "Other:Hispanic", "Other:Other"]
        shares: [0.29, 0.05, 0.02, 0.07, 0.37, 0.03, 0.04, 0.05, 0.08]
        effect: [0.3, 0.18, 1.5, 0.95, 0, 0.45, 2.54, 1.55, 1.35]
        basis: [assumed, fitted]
