# What the prose of Weiss, Berk, Li and Farrell-Ross (1999) states, by section. The claims are in our words.
figures:
  defendants: {value: "over 5,000", section: "1"}
  people: {value: 4107, section: "5"}
  crime: {value: 4269, section: "5"}
  race: {value: 3956, section: "5"}
  charged: {value: 17.8, section: "5"}
  LATSTORY mean: {value: 0.16, section: "2"}
  LATSTORY SD: {value: 0.47, section: "2"}
  VICTOTMO mean: {value: 0.082, section: "2"}
  VICTOTMO SD: {value: 0.35, section: "2"}
  VICTOTMO maximum: {value: 4, section: "2"}
  RAPE: {value: nearly 3, section: "6.2"}
  before: {value: 0.05, section: "6.2"}
  after RAPE: {value: 0.5, section: "6.2"}
  after DWEAPON: {value: 0.06, section: "6.2"}
  largest cell: {value: 0.41, section: "6.3"}
# The size and the rate of the authors' earlier study (section 5), and of this one's first analysis.
samples:
  - {cases: 427, rate: 0.068}
  - {cases: 4107, rate: 0.178}
# A claim holds if, in each of its analyses, every estimate listed is significantly `positive` or `negative`,
# `unclear` (not significant), or `leaning` (more probably positive than not).
claims:
  - says: Four strong determinants raise the odds significantly, in all three analyses
    section: "6.1"
    analyses: [people, crime, race]
    positive:
      - coefficient VICTOTMO
      - coefficient PREPLAN
      - coefficient STRANGR
      - coefficient PRIRMDR
  - says: OTHFLNY is not significant
    section: "6.1"
    analyses: [people, crime, race]
    unclear:
      - coefficient OTHFLNY
  - says: NDRUNK is not quite significant, even under a flat prior
    section: "6.1"
    analyses: [people, flat_ndrunk]
    unclear:
      - coefficient NDRUNK
    leaning:
      - coefficient NDRUNK
  - says: NRELATED, VICFEM and LATSTORY raise the odds significantly
    section: "6.1"
    analyses: [people]
    positive:
      - coefficient NRELATED
      - coefficient VICFEM
      - coefficient LATSTORY
  - says: LAWOFCR lowers the odds significantly
    section: "6.1"
    analyses: [people]
    negative:
      - coefficient LAWOFCR
  - says: The odds fall with the defendant's age, and only the two youngest groups against the two oldest are significant
    section: "6.1"
    analyses: [people]
    positive:
      - odds_ratio DEFAGE D18-20 vs D26-35
      - odds_ratio DEFAGE D18-20 vs D36+
      - odds_ratio DEFAGE D21-25 vs D26-35
      - odds_ratio DEFAGE D21-25 vs D36+
    unclear:
      - odds_ratio DEFAGE D18-20 vs D21-25
      - odds_ratio DEFAGE D26-35 vs D36+
    leaning:
      - odds_ratio DEFAGE D18-20 vs D21-25
      - odds_ratio DEFAGE D26-35 vs D36+
  - says: The odds rise with the victim's age, significantly except between the two youngest groups
    section: "6.1"
    analyses: [people]
    positive:
      - odds_ratio VICAGE V30-44 vs V0-17
      - odds_ratio VICAGE V30-44 vs V18-29
      - odds_ratio VICAGE V45-64 vs V0-17
      - odds_ratio VICAGE V45-64 vs V18-29
      - odds_ratio VICAGE V45-64 vs V30-44
      - odds_ratio VICAGE V65+ vs V0-17
      - odds_ratio VICAGE V65+ vs V18-29
      - odds_ratio VICAGE V65+ vs V30-44
      - odds_ratio VICAGE V65+ vs V45-64
    unclear:
      - odds_ratio VICAGE V18-29 vs V0-17
    leaning:
      - odds_ratio VICAGE V18-29 vs V0-17
  - says: DWEAPON, RAPE, GAGGED and TORTURE raise the odds significantly
    section: "6.2"
    analyses: [crime]
    positive:
      - coefficient DWEAPON
      - coefficient RAPE
      - coefficient GAGGED
      - coefficient TORTURE
  - says: NDOMESTC and OTHERSX are not significant, and NDRGDEAL is negative
    section: "6.2"
    analyses: [crime]
    unclear:
      - coefficient NDOMESTC
      - coefficient OTHERSX
    negative:
      - coefficient NDRGDEAL
  - says: A homicide within one group is charged least, with two exceptions
    section: "6.3"
    analyses: [race]
    leaning:
      - odds_ratio VICRACE Hispanic vs Black given DEFRACE Black
      - odds_ratio VICRACE Other vs Black given DEFRACE Black
      - odds_ratio VICRACE Black vs Hispanic given DEFRACE Hispanic
      - odds_ratio VICRACE Other vs Hispanic given DEFRACE Hispanic
      - odds_ratio VICRACE Other vs Hispanic given DEFRACE Other
      - odds_ratio DEFRACE Black vs Hispanic given VICRACE Black
      - odds_ratio DEFRACE Other vs Black given VICRACE Black
      - odds_ratio DEFRACE Black vs Hispanic given VICRACE Hispanic
      - odds_ratio DEFRACE Other vs Hispanic given VICRACE Hispanic
      - odds_ratio DEFRACE Black vs Other given VICRACE Other
      - odds_ratio DEFRACE Hispanic vs Other given VICRACE Other
  - says: With a Black victim, Other defendants have significantly the highest odds
    section: "6.3"
    analyses: [race]
    positive:
      - odds_ratio DEFRACE Other vs Black given VICRACE Black
      - odds_ratio DEFRACE Other vs Hispanic given VICRACE Black
  - says: With a Hispanic victim, Black defendants have the highest odds, significantly above Hispanic defendants
    section: "6.3"
    analyses: [race]
    positive:
      - odds_ratio DEFRACE Black vs Hispanic given VICRACE Hispanic
    leaning:
      - odds_ratio DEFRACE Black vs Other given VICRACE Hispanic
  - says: With an Other victim, Black defendants have significantly the highest odds
    section: "6.3"
    analyses: [race]
    positive:
      - odds_ratio DEFRACE Black vs Hispanic given VICRACE Other
      - odds_ratio DEFRACE Black vs Other given VICRACE Other
  - says: For Black defendants, the odds rise significantly from Black to Hispanic to Other victims
    section: "6.3"
    analyses: [race]
    positive:
      - odds_ratio VICRACE Hispanic vs Black given DEFRACE Black
      - odds_ratio VICRACE Other vs Hispanic given DEFRACE Black
      - odds_ratio VICRACE Other vs Black given DEFRACE Black
  - says: For Hispanic defendants, Other victims bring significantly the highest odds
    section: "6.3"
    analyses: [race]
    positive:
      - odds_ratio VICRACE Other vs Hispanic given DEFRACE Hispanic
      - odds_ratio VICRACE Other vs Black given DEFRACE Hispanic
  - says: For Other defendants, Hispanic victims bring significantly the lowest odds
    section: "6.3"
    analyses: [race]
    positive:
      - odds_ratio VICRACE Black vs Hispanic given DEFRACE Other
      - odds_ratio VICRACE Other vs Hispanic given DEFRACE Other
