title: A made-up study with clusters, an interaction and unknowns
data:
  file: cases.csv
  count: n
outcome:
  column: y
  event: 1
variables:
  group:
    type: category
  x:
    type: number
  male:
    type: binary
analyses:
  crossed:
    terms:
    - group
    - x
    - male
    - group:male
    focus:
    - group
    - x
  courts:
    terms:
    - group
    focus: group
    cluster: court
synthetic: true
