# Where every row of every file went.
files:
  caption: The files, and how their rows were matched
  columns: [File, Joined on, Rows, Other lines, Case rows matched, Case rows unmatched, Rows not used]
  notes:
    - Other lines are titles, blank lines and repeats of the header.
    - >
      {% if joined %}
      A case row with no match stays, with that file's columns missing. A row not used matched no case.
      {% endif %}
disagreement:
  lead: Check the join.
  text: >
    The case file and {{ step.file }} both have a column “{{ clash.column }}”, and they disagree in
    {{ w.of(clash.rows, step.matched) }} matched rows. If the two columns mean the same thing, the keys are wrong.
flow:
  caption: From the file to the cases of {{ w.analysis(a) }}
  columns: [Step, Rows removed, Rows left, Cases removed, Cases left]
  steps:
    start: Rows of {{ study.files[0].file }}
    keep: Keep where {{ step.column }} is {{ listing(step.values, "or") }}
    missing: >
      Missing: {% if step.role == "variable" %}{{ a.label_of(step.name) }}
      {% else %}the {{ step.role }} ({{ step.name }}){% endif %}
  notes: A row is counted at the first step that removes it. Variables that remove no further row are not listed.
