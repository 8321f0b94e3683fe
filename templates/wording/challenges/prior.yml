# "Your prior did it." `f` is a finding, and `p` one contrast's curve.
label: "{{ w.comparison(a, p) }} ({{ w.scale(p.tighter.quantity) }})"
answer:
  lead: "{{ w.lead(a, f) }}"
  text: >
    {% set p = f.prior.own %}
    {% if p.tipping_point.estimate %}
      The prior pulls the estimate towards no gap. The finding fails only once the prior SD is below
      {{ estimate(p.tipping_point) }};
      {{ "the guarded model has" if restated(f) else "the study states" }} {{ exactly(p.stated_sd) }}.
      To dismiss the finding, a skeptic had to be 95% sure beforehand that the odds ratio
      lay within {{ sure_of(p) }}.
    {% elif p.tipping_point.reason == "never_clear" %}
      There is no tipping point, because no gap is established under the stated prior. With the
      prior SD doubled, the interval is {{ interval(p.curve[-1].figures) }}.
    {% elif p.tipping_point.reason == "never_tips" %}
      There is no tipping point: the finding stands even under the tightest prior tried.
    {% else %}
      There is no tipping point, because there is no finding for a prior to undo.
    {% endif %}
    {% if p.tipping_point.reason != "no_finding" %}
      Under the tighter priors, the {{ w.scale(f.contrast) }} is {{ w.ranged(p.tighter) }}.
    {% endif %}
table:
  caption: Each contrast under other priors{{ w.within(a) }}
  columns: [Contrast, As fitted, Tighter priors, Tipping prior SD, Such a skeptic is 95% sure of]
  none: none
  notes: >
    Each estimate stands over its 95% interval. The tighter priors are those that Weiss and colleagues propose. The last
    column is the range of odds ratios that the tipping prior allows before any case is seen.
figure:
  caption: >
    Each contrast against the prior SD of its variable{{ w.within(a) }}{{ " (the first six)" if abridged }}
  alt: >
    Curves of the estimate and its 95% interval as the prior SD changes. Towards the left the prior is tighter, and the
    interval closes on 1.
  x: Prior SD of the focus variable (log scale)
  y: Ratio, with 95% interval (log scale)
  stated: as fitted
  tips: tips
