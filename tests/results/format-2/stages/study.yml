title: Two made-up stages
synthetic: true
data: {file: cases.csv, count: n}
variables: {group: {type: category}}
stages: [a, b]
analyses:
  a: {terms: group, focus: group, outcome: {column: a, event: 1}}
  b: {terms: group, focus: group, outcome: {column: b, event: 1}}
