# The stated model.
priors:
  caption: Variables and priors{{ w.within(a) }}
  columns: [Term, Coded as, Prior group, Prior SD, 95% sure that an odds ratio is]
  category: "{{ v.levels | length }} levels, held at {{ v.held }}"
  binary: yes or no
  number: per {{ exactly(v.per) }}, centred at {{ exactly(v.center) }}
  other: "{{ plural(term.columns, 'column') }}"
  notes: "{{ w.about_priors }}"
probabilities:
  caption: Probability of {{ w.outcome(a) }} for a reference case{{ w.within(a) }}
  columns: [Cell, Events, Cases, Exact 95% interval of their rate, Probability (%), SD, 95% interval]
  group: "{{ a.label_of(term) }}{{ ', where ' ~ w.where(a, held) if held }}"
  notes: >
    The reference case has every other yes/no variable at no and every number at its
    centre{{ ", in a typical " ~ a.cluster.one if a.has_cluster_effects }}. The counts are of the cases with those
    very levels, whatever their numbers. The exact interval is for their raw rate. Counts that would give away a group of
    fewer than five are left out.
clusters:
  caption: How much the {{ a.cluster.many }} differ{{ w.within(a) }}
  columns: [SD on the log odds scale, Median, 95% interval]
  label: >
    {% if r.term == "intercept" %}Of one {{ a.cluster.one }}'s overall level
    {% else %}Of each level of {{ a.label_of(r.term) }} in one {{ a.cluster.one }}{% endif %}
  notes: Each SD has a half-normal prior of scale 1.
forest:
  caption: >
    Odds ratios with 95% intervals{{ w.within(a) }}{{ " (the first " ~ shown ~ ")" if abridged }}
    {{- ". The focus is in orange" if a.details.focus }}
  alt: >
    A forest plot of {{ plural(shown, "odds ratio") }} on a log scale, with a line at 1 for no effect.
  x: Odds ratio (log scale)
densities:
  caption: "What the data added: prior and posterior of each odds ratio{{ w.within(a) }}"
  alt: >
    Density curves of the prior and the posterior of {{ plural(a.details.densities | length, "odds ratio") }}. The
    narrower the posterior beside the prior, the more the data say.
  x: Odds ratio (log scale)
  y: Density
  posterior: posterior
  prior: prior
