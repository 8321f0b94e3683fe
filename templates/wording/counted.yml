# Who was counted and who was left out, in words. `t` is the case flow in total.
text:
  - >
    {% if t.read == a.cases %}All {{ plural(a.cases, a.unit) }} in the {{ "files" if stacked else "file" }} are counted.
    {% else %}Of {{ plural(t.read, a.unit) }} in the {{ "files" if stacked else "file" }}, {{ count(a.cases) }} are counted.
    {% endif %}
    {% if repeats %}{{ plural(repeats, "further row") }} on the same {{ a.unit.many }} {{ "is" if repeats == 1 else "are" }}
    set aside.{% endif %}
    {% if start.overlapping %}So that no one is counted twice, {{ plural(start.overlapping, "row") }} of totals or of their
    parts {{ "is" if start.overlapping == 1 else "are" }} set aside.{% endif %}
    {% if start.uncounted %}The count is not known for {{ plural(start.uncounted, "further row") }}.{% endif %}
  - >
    {% if filters %}
      The study leaves out
      {% for step in filters[:4] %}{{ w.separator(loop, ", and ") }}
        {%- if step.step == "stage" %}{{ count(step.lost) }}
        not recorded as passing the stage “{{ a.label_of_analysis(step.analysis) }}”
        {%- else %}{{ count(step.lost_known or step.lost_unknown) }}
        where {{ say.named(study.column_labels.get(step.column, step.column)) }} is
        {% if not step.lost_known %}unknown
        {%- else %}{{ w.excluded(step.values) }}
        {{- " and " ~ count(step.lost_unknown) ~ " where it is unknown" if step.lost_unknown }}
        {%- endif %}{% endif %}
      {%- endfor %}{{ ", among others" if filters[4:] }}.
    {% endif %}
  - >
    {% if t.incomplete %}
      {% if filters %}Of the {{ count(t.eligible) }} that remain, {{ count(t.incomplete) }}
      {% else %}The other {{ count(t.incomplete) }}
      {% endif %}
      ({{ observed(t.incomplete, t.eligible) }}%) {{ "is" if t.incomplete == 1 else "are" }} dropped for missing information:
      {{ reasons | join("; ") }}.
    {% endif %}
no_row: >
  {{ count(found.cases) ~ " " if found.cases != t.incomplete else "they " }}{{ "has" if found.cases == 1 else "have" }} no row in
  {{ found.file }}
  {%- if found.whole %}, and {{ "all" if found.whole.cases == found.cases else "most" }} of those come from
    {{ w.whole_groups(a, found.whole) }}
  {%- endif %}
lacking: >
  {{ count(cases) ~ " " if cases != t.incomplete else "it " if cases == 1 else "they " }}{{ "lacks" if cases == 1 else "lack" }}
  {% for step in steps[:3] %}{{ w.separator(loop, " or ") if not steps[3:] else ", " if not loop.first }}
    {%- if step.role == "variable" %}{{ say.named(a.label_of(step.name)) }}
    {%- else %}the {{ "outcome" if step.role == "outcome" else a.cluster.one }}{% endif %}
  {%- endfor %}{{ " or another value" if steps[3:] }}
