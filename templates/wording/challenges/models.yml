# "You picked the model." `f` is a finding.
answer:
  lead: "{{ w.lead(a, f) }}"
  text: >
    {% set m = f.models %}
    {% set sides = ("above", "below") if f.direction == "higher" else ("below", "above") %}
    {% if not m.others %}
      The model has no controls to drop, and no other analysis makes this comparison in another way.
    {% elif m.others == 1 %}
      In the one other model, the difference is {{ estimate(m.lowest) }} percentage points. Its 95% interval
      {{ "lies " ~ sides[0] if m.agree else "lies " ~ sides[1] if m.oppose else "includes" }} zero.
    {% else %}
      Across {{ m.others }} other models, the difference runs from {{ estimate(m.lowest) }} to
      {{ estimate(m.highest) }} percentage points.
      {% if m.agree == m.others %}Every 95% interval lies {{ sides[0] }} zero.
      {% elif m.oppose == m.others %}Every 95% interval lies {{ sides[1] }} zero.
      {% elif not m.agree and not m.oppose %}Every 95% interval includes zero.
      {% else %}
        The 95% interval lies {{ sides[0] }} zero in {{ m.agree }}, and {{ sides[1] }} it in {{ m.oppose }}.
      {% endif %}
    {% endif %}
    {% if (m.agree != m.others if f.established else m.agree or m.oppose) and not f.limited_by %}
      So the conclusion depends on the model.
    {% endif %}
labels:
  finding: "{{ 'Guarded' if a.details.guards[f.term].additions else 'As stated' }}"
  stated: As stated, unguarded
  no_controls: No controls
  without: Without “{{ a.label_of(name) }}”
  analysis: Analysis “{{ a.label_of_analysis(name) }}”
table:
  caption: The difference in adjusted rates under other models{{ w.within(a) }}
  columns: [Model, Cases, Difference (points), 95% interval]
  notes:
    - >
      Controls are dropped one at a time, on this analysis's own cases. Another analysis may have other cases. A model
      that repeats one above it is left out.
    - >
      {% if a.sampled_with_clusters(a.findings[0].term) and "cluster_gaps" not in a.details.waived %}
      Each {{ a.cluster.one }}'s own gap is set aside.
      {% endif %}
    - "{% if abridged %}The other comparisons are in results.json.{% endif %}"
figure:
  caption: The difference in adjusted rates under other models{{ w.within(a) }}
  alt: A forest plot of the difference in rates under each choice of controls, with a line at zero.
  x: Difference in adjusted rates (percentage points)
  line: "{{ label }} (n\u00a0=\u00a0{{ count(cases) }})"
