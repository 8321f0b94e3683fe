# "A few cases drive it", and "cases are not independent". `f` is a finding.
answer:
  lead: "{{ w.lead(a, f) }}"
  text:
    - >
      {% set recoded = f.recoding.outcomes %}
      {% if recoded.estimate %}
        Recoding {{ plural(recoded.estimate, "outcome") }} among the {{ count(a.cases) }}, chosen to do the most
        harm, undoes the finding. A refit confirms it.
      {% elif recoded.reason == "no_recoding_found" %}
        The search found no recoding that undoes the finding.
      {% else %}
        No outcome needs recoding: no difference is established as it is.
      {% endif %}
    - >
      {% set out = f.clusters_left_out %}
      {% if out and f.established %}
        {% if not out.holds %}
          The finding fails once one particular {{ a.cluster.one }} is left out
          {%- if out.weakest %}: without it, the {{ w.scale(f.contrast) }} is {{ w.ranged(out.weakest) }}
          {%- endif %}.
        {% else %}
          With one {{ a.cluster.one }} left out, the {{ w.scale(f.contrast) }} runs from {{ estimate(out.lowest) }} to
          {{ estimate(out.highest) }}, and the finding holds in each of the {{ out.refitted }} refits.
          {% if out.screened %}
            An approximation, checked against those refits, shows that it holds without any one of the other
            {{ count(out.screened) }} too.
          {% elif out.refitted != a.details.clusters %}
            The other {{ a.cluster.many }} were not tested.
          {% endif %}
        {% endif %}
      {% elif a.details.clusters and f.established %}
        With only two {{ a.cluster.many }}, neither can be left out.
      {% endif %}
independence:
  text: >
    {% set guard = a.details.guards[a.findings[0].term] %}
    {% if a.sampled_with_clusters(a.findings[0].term) %}
      The model gives each of the {{ plural(a.details.clusters, a.cluster) }} its own level, and its own effect for each
      focus group. A finding needs the support of both these {{ a.cluster.many }} and a typical one, whose own gap is zero.
    {% elif guard.these_clusters_only %}
      The groups are compared within each of the {{ plural(a.details.clusters, a.cluster) }}, whose {{ a.unit.many }} are
      treated as independent. A finding is about these {{ a.cluster.many }}, and says nothing of others.
    {% elif a.details.clusters %}
      Each of the {{ plural(a.details.clusters, a.cluster) }} is left out in turn, and the intervals widen with how far the
      estimate then moves. So they allow for whatever the {{ a.unit.many }} of one {{ a.cluster.one }} share, and for a gap
      that differs between {{ a.cluster.many }}.
    {% elif not guard.unnamed_clusters %}
      This analysis does treat the {{ a.unit.many }} as independent. If they come in groups, such as jurors in one trial or cases
      of one prosecutor, its intervals may be too narrow.
      {% if not guard.searched_for_clusters %}That was not tested.
      {% else %}No column of the records shows that they do, but groups that are not recorded cannot be seen.
      {% endif %}
    {% endif %}
    {{ say.unnamed_clusters(a, a.findings[0]) }}
table:
  caption: How few cases could undo each finding{{ w.within(a) }}
  columns:
    - Finding
    - As fitted
    - Outcomes to recode
    - After recoding
    - Lowest without one {{ a.cluster.one }}
    - Highest without one {{ a.cluster.one }}
    - Weakest without one {{ a.cluster.one }}
  label: "{{ w.comparison(a, f) }} ({{ w.scale(f.contrast) }})"
  notes: Each estimate is from a full refit, and stands over its 95% interval.
