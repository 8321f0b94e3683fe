# The clusters of an analysis that publishes them. `s` says whether they differ in their rates, or in one gap.
finding:
  text: >
    {% set these = "the " ~ plural(a.details.clusters, a.cluster) %}
    {% set what %}
      {% if not s.gap %}how often {{ a.unit.many }} {{ say.did(a) }}
      {%- elif s.gap.versus %}the gap between {{ say.first(a, s.gap) }} and {{ say.second_again(a, s.gap) }}
      {%- else %}how much {{ say.named(a.label_of(s.gap.term)) }} matters
      {%- endif %}
    {%- endset %}
    {% if s.verdict == "inconclusive" %}These records do not establish that {{ these }} differ in {{ what }}
    {% else %}{{ say.opening(these) }} differ in {{ what }}, by more than chance and their mix of {{ a.unit.many }} explain
    {% endif %}
    ({{ p_equals(s.p) }}).
    {% if not s.flagged %}None {{ "of those listed " if a.details.units.withheld }}stands out from the rest.
    {% elif s.flagged[6:] %}{{ s.flagged | length }} stand out from the rest.
    {% else %}
      Standing out from the rest:
      {% for one in s.flagged %}{{ w.separator(loop) }}{{ one.name }} ({{ one.flagged }}){% endfor %}.
    {% endif %}
caution:
  text:
    - >
      {% if is_shrunk %}
        Each {{ a.cluster.one }}'s figures are pulled towards the rest, the more so with fewer {{ a.unit.many }}. Where
        intervals overlap, the ranks mean little.
      {% else %}No {{ a.cluster.one }} has an adjusted figure or a rank, because their model could not be sampled.
      {% endif %}
      Standing out is judged by a test that allows for how many were tested, for
      the kinds of {{ a.unit.many }} that each one gets, and for how each weighs the other variables: if all were otherwise
      alike, the chance that any would stand out is at most about one in fifty. It does not show why. One {{ a.cluster.one }}
      may get {{ a.unit.many }} that differ in ways that were not recorded.
    - >
      {% if a.details.units.withheld %}
        Not listed: {{ plural(a.details.units.withheld, a.cluster) }} with so few {{ a.unit.many }} that a listing could give
        one person's record away.
      {% endif %}
table:
  caption: >
    The {{ a.cluster.many }}, {{ "ranked by adjusted" if is_shrunk else "each with its" }} rate of
    {{ w.outcome(a) }}{{ w.within(a) }}
  columns: ["{{ say.opening(a.cluster.one) }}", Events, Observed rate (%), Adjusted rate (%), Rate stands out]
  odds: "Odds ratio: {{ w.versus(a, s.gap) }}"
  flag: "Gap stands out{{ ': ' ~ w.versus(a, s.gap) if a.details.units.spreads[2:] }}"
  standing: "{{ one.flagged or 'no' }}"
  notes: >
    Estimates stand over their 95% intervals. The adjusted rate is the one that the {{ a.cluster.one }} would have with all
    the analysis's {{ a.unit.many }}. A dash means that there were too few {{ a.unit.many }} to compare,
    or that a figure is withheld.
exact:
  caption: Each {{ a.cluster.one }}'s own counts, with their exact probabilities{{ w.within(a) }}
  columns: ["{{ say.opening(a.cluster.one) }}", Events, Against, One-sided p, Two-sided p]
  notes: >
    Fisher's test of each row alone, with the one-sided p on the side observed. It allows for no other variable, nor for the
    number of rows: among many, some small p-values are to be expected. A {{ a.cluster.one }} is left out here, and from the
    plot of gaps, if its counts would give away the outcomes of fewer than five {{ a.unit.many }} of one group,
    alone or by subtraction.
funnel:
  caption: >
    How far each {{ a.cluster.one }} lies from what was expected{{ w.within(a) }}. Chance
    alone would seldom put any outside the funnel. Those that stand out are orange
  alt: >
    A funnel plot with a point for each {{ a.cluster.one }}, between limits that narrow as the number of {{ a.unit.many }} grows.
  x: Effective number of {{ a.unit.many }} (log scale)
  y: Points above or below that expected
  panel: "{{ 'The gap: ' ~ w.versus(a, s.gap) if s.gap else 'The rate' }}"
