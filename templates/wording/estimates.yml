# The main tables of estimates.
rates:
  caption: Adjusted rates of {{ w.outcome(a) }}{{ w.within(a) }}
  columns: [Level, Events, Cases, Raw rate (%), Its exact 95% interval, Adjusted rate (%), 95% interval]
  observed: As observed
  raised: Raised by {{ a.rise(r) }}{{ ", up to the highest value" if a.details.guards[r.term].capped }}
  notes: >
    An adjusted rate is the model's average over all the cases, with each given that level and otherwise
    unchanged{{ ", in its own " ~ a.cluster.one if a.details.clusters }}. The exact interval treats the cases as independent.
differences:
  caption: Differences and ratios of the adjusted rates{{ w.within(a) }}
  columns: [Comparison, Difference (points), 95% interval, Risk ratio, 95% interval, P(higher), Adjusted p]
  download_columns:
    - Comparison
    - Difference (points)
    - "Difference (points): 95% interval"
    - Risk ratio
    - "Risk ratio: 95% interval"
    - P(higher)
    - Adjusted p
  notes: >
    P(higher) is the posterior probability that the first rate is the higher. The adjusted p allows for the controls
    and for the other comparisons of the same variable, but the intervals allow for the controls alone.
odds_ratios:
  caption: Odds ratios for {{ w.outcome(a) }}{{ w.within(a) }}
  columns: [Comparison, Events, Against, Odds ratio, 95% interval, P(ratio > 1)]
  notes:
    - >
      Posterior medians{{ " within a typical " ~ a.cluster.one if a.has_cluster_effects }}, with the other variables held fixed.
      The counts are the events and cases of the two groups compared. An odds ratio is not a ratio of rates.
    - "{% if guarded %}These are from the model as stated. The findings come from the guarded model.{% endif %}"
    - >
      {% if abridged %}A category of more than four levels is compared here with one level.
      results.json has the other comparisons.
      {% endif %}
coefficients:
  caption: Coefficients on the log odds scale{{ w.within(a) }}
  columns: [Term, Estimate, SD, 95% interval, P(β > 0)]
  notes: "{{ w.about_categories if has_category else 'Posterior means.' }}"
convergence:
  text: >
    {% if d %}
    The sampler passed its checks with {{ count(d.draws) }} draws in {{ d.chains }} chains. Over the coefficients,
    the least effective sample size is {{ count(least_ess) }} and the largest R-hat is {{ fixed(d.rhat, 3) }}.
    {% else %}{{ w.not_sampled(a) }}
    {% endif %}
