title: The six trials of Curtis Flowers
source: APM Reports, In the Dark, as tabulated by Downey (2020)
juries:
  file: trials.csv
  groups: [white, black]
  verdict: {column: outcome, event: Guilty}
  grid: 11
  # Montgomery County, Mississippi, in the 2010 census, as Downey quotes it. The other 1.5% are left out.
  population: {white: 53.0, black: 45.5}
