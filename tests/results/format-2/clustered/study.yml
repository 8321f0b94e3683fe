title: Six made-up courts
synthetic: true
data: {file: cases.csv, count: n}
outcome: {column: y, event: 1}
variables: {group: {type: category}, male: {type: binary}}
analyses:
  main: {terms: [group, male, "group:male"], focus: group, cluster: {column: court, publish: true}}
  few: {terms: group, focus: group, cluster: court, keep: {court: [court 0, court 1], male: 0}}
