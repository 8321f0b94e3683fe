title: A made-up study, kept to show that old files still open
synthetic: true
data: {file: cases.csv, count: n}
outcome: {column: y, event: 1}
variables:
  group: {type: category}
analyses:
  main: {terms: [group], focus: [group]}
