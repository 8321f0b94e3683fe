# Where every row of every file went.
files:
  caption: The files, and how their rows were matched
  columns: [File, Joined on, Rows, Other lines, Case rows matched, Case rows unmatched, Rows not used]
  notes:
    - Other lines are titles, headings, blank lines and repeats of the header.
    - "{{ 'The case files are stacked in this order, by the names of their columns.' if stacked }}"
    - >
      {% if joined %}
      A case row with no match stays, with that file's columns missing. A row not used matched no case.
      {% endif %}
file: "{{ step.file }}{{ ', sheet “' ~ step.sheet ~ '”' if step.sheet }}"
hidden:
  lead: Hidden rows.
  text: >
    {{ step.file }} hides {{ w.of(step.hidden, step.file_rows) }} rows from view. They are read like the others.
  advice: >
    If they were meant to be left out, the study must say so with a filter.
unchecked:
  lead: Hidden rows?
  text: "{{ step.file }} could not be checked for hidden rows. Any that it has are read like the others."
  advice: Save it as .xlsx to have it checked.
same_file:
  lead: Check the files.
  text: "{{ step.file }} is an exact copy of {{ step.same_as }}, and the rows of both are read."
  advice: If that is a slip, take one out of the study.
derived:
  lead: The new column “{{ step.name }}”
  text: >
    {{ how }}
    {% if step.blanks_as_none %}An empty cell is taken to mean that there was nothing to record.{% endif %}
    {% if step.missing %}It has no value in {{ plural(step.missing, "row") }}.{% endif %}
    {% if step.passed_over %}
    In {{ plural(step.passed_over, "row") }}, a missing value left one rule open, and a later rule decided.
    {% endif %}
derivations:
  year: is the year of {{ step.columns[0] }}.
  log: >
    is the logarithm of {{ step.columns[0] }}, so a rise of 1 multiplies {{ step.columns[0] }} by {{ exactly(step.base) }}.
  days: is the number of days from {{ step.columns[0] }} to {{ step.columns[1] }}.
  years: is the number of whole years from {{ step.columns[0] }} to {{ step.columns[1] }}.
  combine: has a value for each combination of {{ listing(step.columns) }}.
  any: is yes where {{ w.tests(step.tests, "or") }}. It is no where none of that holds.
  all: is yes where {{ w.tests(step.tests, "and") }}. It is no where any of that fails.
  first: >
    is {% for rule in step.rules %}{{ "; otherwise " if not loop.first }}
    {{- "“" ~ rule.value ~ "”" if rule.value else "the value of " ~ rule.column }}
    {{- " where " ~ w.tests(rule.when, "and") if rule.when }}{% endfor %}.
doubts:
  lead: Missing codes?
  text: >
    {{ "The new column “" ~ into ~ "”" if into else "A condition" }} takes
    {% for one in doubts %}{{ w.separator(loop) }}“{{ one.value }}” in {{ one.column }} ({{ plural(one.cases, "case") }})
    {%- endfor %} at face value.
  advice: A value that stands for unknown should be listed as missing in the study.
repeated:
  lead: Several rows to a case?
  text: >
    {{ plural(found.rows, "row") }} have only {{ plural(found.distinct, "different value") }} of {{ found.column }},
    and each row counts as a case. If rows that share one belong together, the intervals are too narrow.
  advice: The study should then take one row for each, or make that column the cluster.
lookalikes:
  lead: Entered twice?
  text: >
    {{ plural(found.rows, "row repeats", "rows repeat") }} another in {{ found.column }} and in all else but
    {{ found.identifier }}, and each counts as a case.
  advice: If they are the same cases, list the columns that they share under “id” in the study, with “take”.
blank_totals:
  lead: Rows of totals?
  text: >
    The rows with no value of {{ found }} add up to the others, as totals would. They are dropped for lacking it, but
    count among the cases in the file.
  advice: If they are totals, the study should leave them out with a filter.
uncounted_kept:
  lead: Missing counts.
  text: >
    {{ plural(found, "row that the study keeps has", "rows that the study keeps have") }} no count, so those cases are
    left out, and no one can say how many they are.
  advice: Counts are often masked because they are small, and then small groups lose the most.
unidentified:
  lead: No identifier.
  text: >
    {{ plural(found, "row has", "rows have") }} no known {{ listing(step.columns) }}, and each counts as a case of its own.
  advice: If some of them are one case, the count is too high.
letter_case:
  lead: Capitals in identifiers.
  text: >
    {{ plural(found.identifiers, "value") }} of {{ listing(step.columns) }} {{ "is" if found.identifiers == 1 else "are" }}
    written in ways that differ only in their capitals.
    {% if found.merged %}Those ways are merged, as one case.
    {% else %}Each way counts as a case of its own, since their rows describe different people.
    {% endif %}
  advice: The study can settle this with “id_case”.
conflict:
  lead: One identifier, two people?
  text: >
    For {{ plural(found.cases, a.unit) }}, rows with the same {{ listing(step.columns) }} differ in {{ found.column }}.
    Each is counted once, as the row that is taken has it.
  advice: If they are different people, add a column that tells them apart to “id” in the study.
one_sided:
  lead: Empty cells.
  text: >
    They leave the new column “{{ step.name }}” with no value in {{ plural(step.one_sided, "row") }}, though other rows
    with empty cells have one. The rows that remain may lean to one answer.
  advice: If an empty cell means that there was nothing to record, the study should say so with “blanks”.
spared:
  lead: Not dropped.
  text: >
    “{{ a.label_of(step.name) }}” is missing for {{ plural(step.spared, a.unit) }}. Since it is set aside, no case is
    dropped for that.
  advice: If an empty cell there means no, the study should say so, and it would then be a control.
disagreement:
  lead: Check the join.
  text: >
    The case file and {{ step.file }} both have a column “{{ clash.column }}”, and they disagree in
    {{ w.of(clash.rows, step.matched) }} matched rows.
  advice: If the two columns mean the same thing, the keys are wrong.
flow:
  caption: From the file to those counted{{ w.within(a) }}
  columns:
    - Step
    - Rows removed
    - Rows left
    - "{{ say.opening(a.unit.many) }} removed"
    - "{{ say.opening(a.unit.many) }} left"
  steps:
    start: >
      Rows of {{ plural(a.case_files | length, "stacked file") if a.case_files[1:] else a.case_files[0].file }}
      {{- ", each with its " ~ a.outcome.out_of ~ " as cases" if a.outcome is defined and a.outcome.out_of }}
    keep: >
      {{ study.column_labels.get(step.column, step.column) }} is {{ w.excluded(step.values) }}
      {{- " (" ~ count(step.lost_known) ~ "), or is unknown (" ~ count(step.lost_unknown) ~ ")" if step.lost_unknown }}
    stage: Not recorded as passing the stage “{{ a.label_of_analysis(step.analysis) }}”
    total: In all
    take: >
      {% if not step.choices %}Check that no {{ listing(step.columns) }} repeats
      {% elif step.choices[0].rule == "all" %}Keep every row of each {{ listing(step.columns) }}
      {% else %}One row for each {{ listing(step.columns) }}:
      {% for one in step.choices %}{{ ", then " if not loop.first }}the {{ one.rule }}
      {{- " " ~ one.column if one.column }}{% endfor %}
      {% endif %}
    missing: >
      {% set found = step.unmatched %}
      {% if step.blank or not found %}
        Missing: {% if step.role == "variable" %}{{ a.label_of(step.name) }}
        {%- else %}the {{ a.cluster.one if step.role == "cluster" else step.role }} ({{ step.name }}){% endif %}
        {{- ", of which " ~ count(found.cases) ~ " have no row in " ~ found.file if found }}
      {% else %}No row in {{ found.file }}
      {% endif %}
      {% if found and found.whole %}({{ count(found.whole.cases) }} from {{ w.whole_groups(a, found.whole) }}){% endif %}
  notes: >
    A row is counted at the first step that removes it, and a case at the step that removes its last row.
    Variables that remove no further row are not listed.
