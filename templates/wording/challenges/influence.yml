# "A few cases drive it", and "cases are not independent". `f` is a finding.
answer:
  lead: "{{ w.comparison(a, f) }}."
  text:
    - >
      {% set recoded = f.recoding.outcomes %}
      {% if recoded.estimate %}
        Recoding {{ plural(recoded.estimate, "outcome") }} among the {{ count(a.cases) }}, chosen to do the most
        harm, brings the interval to include no effect. A refit confirms it.
      {% elif recoded.reason == "no_recoding_found" %}
        The search found no recoding that brings the interval to include no effect.
      {% else %}
        No outcome needs recoding: no difference is established as it is.
      {% endif %}
    - >
      {% set out = f.clusters_left_out %}
      {% if out and f.established %}
        {% if not out.holds %}
          The finding fails once one particular cluster is left out
          {%- if out.weakest %}: without it, the {{ w.scale(f.contrast) }} is {{ w.ranged(out.weakest) }}
          {%- endif %}.
        {% else %}
          With one cluster left out, the {{ w.scale(f.contrast) }} runs from {{ estimate(out.lowest) }} to
          {{ estimate(out.highest) }}, and the finding holds in each of the {{ out.refitted }} refits.
          {% if out.screened %}
            An approximation, checked against those refits, shows that it holds without any one of the other
            {{ count(out.screened) }} too.
          {% elif out.refitted != a.details.clusters %}
            The other clusters were not tested.
          {% endif %}
        {% endif %}
      {% elif a.details.clusters and f.established %}
        With only two clusters, neither can be left out.
      {% endif %}
independence:
  text: >
    {% if a.details.clusters %}
      The model gives each of the {{ count(a.details.clusters) }} clusters its own level, and its own effect for each
      focus group. Odds ratios and reference probabilities hold within a typical cluster. Adjusted rates, with their
      differences and ratios, average over these cases in their own clusters. A typical risk ratio sets aside each
      cluster's own gap. A finding needs the support of both these clusters and a typical one.
    {% else %}
      This analysis does treat the cases as independent. If they come in groups, such as jurors in one trial or cases
      of one prosecutor, its intervals may be too narrow. Naming that column as “cluster” in the study file answers
      this challenge.
    {% endif %}
table:
  caption: How few cases could undo each finding, in {{ w.analysis(a) }}
  columns:
    - Finding
    - As fitted
    - Outcomes to recode
    - After recoding
    - Lowest without one cluster
    - Highest without one cluster
    - Weakest without one cluster
  label: "{{ w.comparison(a, f) }} ({{ w.scale(f.contrast) }})"
  notes: Each estimate is from a full refit, and stands over its 95% interval.
