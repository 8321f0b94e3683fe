# What the guarded model added, and what each check allows. `x` is one addition.
summary:
  lead: "{{ a.label_of(focus) }}."
  text: >
    {% if guard.additions %}
      Its findings come from a guarded model, in which {{ w.additions(a, guard.additions) }}.
    {% elif guard.candidates %}
      Its findings come from the model as stated. The cases show no need for
      {{ "the one further term" if guard.candidates == 1 else "any of the " ~ count(guard.candidates) ~ " further terms" }}
      tried.
    {% else %}
      Its findings come from the model as stated. No further term was tried.
    {% endif %}
    {% if guard.fitted_by == "jackknife" %}
      It is fitted by equation (2), with errors from leaving out each {{ a.unit.one }}
      {{- " and each " ~ a.cluster.one if a.details.clusters and not guard.these_clusters_only }}
      {%- for column in guard.unnamed_clusters %} and each “{{ column }}”{% endfor %} in turn.
    {% else %}It is fitted by the sampler.
    {% endif %}
additions:
  caption: What the guarded model adds{{ w.within(a) }}
  columns: [Addition, Why, p]
  focus: For the findings on {{ a.label_of(focus) }}
  what:
    wider_prior: A prior SD of {{ exactly(x.value) }} for {{ w.labels(a, x.variables) or "the intercept" }}
    tighter_prior: A prior SD of {{ exactly(x.value) }} for {{ w.labels(a, x.variables) }}
    curve: A curve in {{ w.labels(a, x.variables) }}
    step: A step in {{ w.labels(a, x.variables) }} at {{ exactly(x.value) }}
    combination: "{{ w.labels(a, x.variables) }} together"
    like_cases: The mix of groups among cases alike in {{ w.alike(a, x.variables) }}
    like_cases_by_cluster: The mix of groups among a cluster's cases alike in {{ w.alike(a, x.variables) }}
    like_scores: The mix of groups among cases with a like score on the controls
    cluster_mean: Each {{ a.cluster.one }}'s mean of {{ w.labels(a, x.variables) }}
    twins: The mix of groups among cases identical in {{ w.alike(a, x.variables) }}
    unnamed_cluster: Errors from leaving out each “{{ x.column }}”
    larger_rise: A rise of {{ exactly(x.value) }} in {{ w.labels(a, x.variables) }}
    cluster_level: A level for each {{ a.cluster.one }}
    deflated_odds: The log odds ratios of {{ w.labels(a, x.variables) }} divided by {{ exactly(x.value) }}
    cluster_gap: Each {{ a.cluster.one }}'s own slope of {{ w.labels(a, x.variables) }}
    smaller_rise: A rise of {{ exactly(x.value) }} in {{ w.labels(a, x.variables) }}
  why:
    outcome: It predicts the outcome
    focus: It predicts “{{ a.label_of(focus) }}”
    both: It predicts both the outcome and “{{ a.label_of(focus) }}”
    tighter_prior: So many controls for these cases would inflate its odds ratio
    deflated_odds: So many controls for these cases inflate an odds ratio, though not the gap
    twins: Most cases have such a twin, and among twins no model of the controls is needed
    unnamed_cluster: The cases that share one are not independent
    larger_rise: The stated rise is too small to matter
    cluster_level: Harsh {{ a.cluster.many }} may see other {{ a.unit.many }} than mild ones
    curve: Its interaction with “{{ a.label_of(focus) }}” could take up a curve
    wider_prior: The stated prior could hold it back
    cluster_mean: Harsh {{ a.cluster.many }} may see other {{ a.unit.many }} than mild ones
    cluster_gap: "{{ say.opening(a.cluster.many) }} may differ in it"
    smaller_rise: The stated rise is too large for its range
  notes: >
    A term with a p-value was chosen because the cases show a need for it. A combination that is listed more than once
    involves a curve or a step in one of its numbers.
curves:
  caption: >
    How the odds of the outcome change with “{{ a.label_of(name) }}”, in the guarded model of
    “{{ a.label_of(focus) }}”{{ w.within(a) }}. The other variables are held at their reference values
  alt: >
    The guarded model's odds ratio across the values of {{ a.label_of(name) }}, with its 95% band, beside the stated
    model's straight line.
  x: "{{ a.label_of(name) }}"
  y: Odds ratio against {{ middle }} (log scale)
  guarded: guarded
  stated: as stated
side_by_side:
  caption: The stated and the guarded model side by side{{ w.within(a) }}
  columns: [Model, Difference (points), Risk ratio, Odds ratio]
  stated: >
    As stated{{ ", for a rise of " ~ (a.rise(f) if a.details.guards[f.term].has("larger_rise") else
    exactly(a.variables[f.term].per)) if not f.versus }}
  guarded: Guarded
  notes: >
    Each estimate stands over its 95% interval. Both models are fitted in the same way
    {{- ", so the stated one has no effect for each " ~ a.cluster.one if a.details.clusters and not study.migrated_from }}.
checks:
  caption: The verdict that each check allows{{ w.within(a) }}
  columns:
    - Finding
    - Stated model (certainty)
    - Guarded model (certainty)
    - Exact test (p)
    - With imputation (p)
    - Among the comparisons (p)
    - Overlap (%)
  allows: {clear: clear, modest: modest, inconclusive: no finding}
  notes: >
    The verdict is the weakest that the checks allow. The stated model is not among them, and is shown for comparison.
    Certainty is the posterior probability of the direction. Overlap is the share of the focus's variation that the
    controls do not predict.
variation:
  caption: How each gap varies{{ w.within(a) }}
  columns: [Where, Events, Against, Odds ratio, 95% interval, Established as]
  group: >
    {{ w.comparison(a, f) }}, by {{ a.label_of(v.variable) }}:
    {{ "it varies" if v.varies else "no variation is established" }} ({{ p_equals(v.p) }})
  direction: {higher: higher, lower: lower, neither: neither}
  notes: >
    A gap is said to vary when p is at most 0.01. The last column allows for the number of rows in its group, and the
    intervals do not.
