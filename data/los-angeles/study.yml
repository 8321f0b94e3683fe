title: Death penalty charging in Los Angeles County
source: Simulated to resemble the cases of Weiss, Berk, Li and Farrell-Ross (1999)
synthetic: true
data: {file: cases.csv}
outcome: {column: DPE, event: 1, label: charged with special circumstances}
# Race and NDRUNK are exploratory too. They have groups of their own so that one analysis can change them.
priors: {race: 2, ndrunk: 2}
variables:
  VICTOTMO: {type: number, center: 0, prior: important}
  PREPLAN: {type: binary, prior: important}
  STRANGR: {type: binary, prior: important}
  PRIRMDR: {type: binary, prior: important}
  OTHFLNY: {type: binary, prior: important}
  NDRUNK: {type: binary, prior: ndrunk}
  NRELATED: {type: binary}
  LAWOFCR: {type: binary}
  VICFEM: {type: binary}
  LATSTORY: {type: number, center: 0}
  DEFAGE: {type: category, label: Defendant's age, levels: [D18-20, D21-25, D26-35, D36+]}
  VICAGE: {type: category, label: Victim's age, levels: [V0-17, V18-29, V30-44, V45-64, V65+]}
  NDOMESTC: {type: binary}
  NDRGDEAL: {type: binary}
  DWEAPON: {type: binary}
  RAPE: {type: binary}
  OTHERSX: {type: binary}
  GAGGED: {type: binary}
  TORTURE: {type: binary}
  VICRACE: {type: category, label: Victim's race, levels: [Black, Hispanic, Other], prior: race}
  DEFRACE: {type: category, label: Defendant's race, levels: [Black, Hispanic, Other], prior: race}
analyses:
  people: &people
    terms: [VICTOTMO, PREPLAN, STRANGR, PRIRMDR, OTHFLNY,
            NDRUNK, NRELATED, LAWOFCR, VICFEM, LATSTORY, DEFAGE, VICAGE]
    at: {VICAGE: V65+, DEFAGE: D36+}
  crime:
    terms: [VICTOTMO, PREPLAN, STRANGR, PRIRMDR, OTHFLNY,
            NDOMESTC, NDRGDEAL, DWEAPON, RAPE, OTHERSX, GAGGED, TORTURE]
  race:
    terms: [VICTOTMO, PREPLAN, STRANGR, PRIRMDR, OTHFLNY, VICRACE, DEFRACE, "VICRACE:DEFRACE"]
    focus: [VICRACE, DEFRACE]
  combined: &combined
    terms: [VICTOTMO, PREPLAN, STRANGR, PRIRMDR, OTHFLNY,
            NDRUNK, NRELATED, LAWOFCR, VICFEM, LATSTORY, DEFAGE, VICAGE,
            NDOMESTC, NDRGDEAL, DWEAPON, RAPE, OTHERSX, GAGGED, TORTURE,
            VICRACE, DEFRACE, "VICRACE:DEFRACE"]
  tighter:
    <<: *combined
    priors: {intercept: 3, important: 2, exploratory: 1, ndrunk: 1, race: 0.5, interaction: 0.3}
  flat_ndrunk:
    <<: *people
    priors: {ndrunk: 1000}
