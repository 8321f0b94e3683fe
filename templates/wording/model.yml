# The stated model.
priors:
  caption: Variables and priors, in {{ w.analysis(a) }}
  columns: [Term, Coded as, Prior group, Prior SD, 95% sure that an odds ratio is]
  category: "{{ v.levels | length }} levels, held at {{ v.held }}"
  binary: yes or no
  number: per {{ exactly(v.per) }}, centred at {{ exactly(v.center) }}
  other: "{{ plural(term.columns, 'column') }}"
  notes: >
    Each coefficient's prior is normal, centred on no effect. The range is for the odds ratio between two levels, or
    for a rise of one step, from that term alone. For an interaction it is for a ratio of two odds ratios.
probabilities:
  caption: Probability of {{ w.outcome(study) }} for a reference case, in {{ w.analysis(a) }}
  columns: [Cell, Events, Cases, Exact 95% interval of their rate, Probability (%), SD, 95% interval]
  group: "{{ a.label_of(term) }}{{ ', where ' ~ w.where(a, held) if held }}"
  notes: >
    The reference case has every other yes/no variable at no and every number at its
    centre{{ ", in a typical cluster" if a.details.clusters }}. The counts are not of reference cases, but of
    every case with the row's levels, whatever its other variables. The exact interval is for their raw rate.
clusters:
  caption: How much the clusters differ, in {{ w.analysis(a) }}
  columns: [SD on the log odds scale, Median, 95% interval]
  label: >
    {% if r.term == "intercept" %}Of a cluster's overall level
    {% else %}Of each level of {{ a.label_of(r.term) }} in a cluster{% endif %}
  notes: Each SD has a half-normal prior of scale 1.
forest:
  caption: >
    Odds ratios with 95% intervals, in {{ w.analysis(a) }}{{ " (the first " ~ shown ~ ")" if abridged }}
    {{- ". The focus is in orange" if a.details.focus }}
  alt: >
    A forest plot of {{ plural(shown, "odds ratio") }} on a log scale, with a line at 1 for no effect. The table of
    odds ratios gives the same numbers.
  x: Odds ratio (log scale)
densities:
  caption: "What the data added: prior and posterior of each odds ratio, in {{ w.analysis(a) }}"
  alt: >
    Density curves of the prior and the posterior of {{ plural(a.details.densities | length, "odds ratio") }}. The
    narrower the posterior beside the prior, the more the data say.
  x: Odds ratio (log scale)
  y: Density
  posterior: posterior
  prior: prior
