# An analysis's findings. The items of a list are joined into one paragraph.
overview:
  text:
    - >
      This analysis has {{ plural(a.cases, a.unit) }}, of which {{ count(a.events) }}
      ({{ observed(a.events, a.cases) }}%) had the outcome {{ w.outcome(a) }}.
    - >
      {% if terms %}The model's {{ "terms are" if terms[1:] else "one term is" }} {{ w.labels(a, terms) }}.
      {% elif variables %}The model has {{ variables }} variables.{% endif %}
    - >
      {% if a.details.clusters %}
      The {{ a.unit.many }} fall into {{ plural(a.details.clusters, a.cluster) }}, which the model allows to differ.
      {% endif %}
    - "{{ w.not_sampled(a) }}"
    - "{% if not a.details.focus %}It has no focus variable, so it gives estimates but states no finding.{% endif %}"

finding:
  lead: "{{ w.lead(a, f) }}"
  text:
    # The verdict.
    - "{{ say.headline(a, f) }}"
    - >
      {% if f.verdict == "clear" %}The evidence is clear.
      {% elif not (f.established or f.is_average or f.limited_by == "overlap") %}Nor do they rule that out.
      {% endif %}
    - "{{ say.selection(a) }} {{ varying | join(' ') }} {{ say.opposed_clusters(a, f) }}"
    - "{{ say.bend(a, f) }} {{ say.unnamed_clusters(a, f) }}"
    # Where it differs from the stated model's, and why.
    - >
      {% if f.departure and f.departure.cause != "overlap" %}
        The model as stated
        {% if f.stated.allows == "inconclusive" %}establishes no gap.
        {% else %}shows a {{ f.stated.allows }} gap{{ " the other way" if f.departure.change == "reverses" }}.
        {% endif %}
        {{ w.departure(a, f) if f.departure.cause == "posterior" }}
      {% endif %}
    - >
      {% set falls = "is not established" if f.verdict == "inconclusive" else "is only modest" %}
      {% if f.limited_by == "imputed" %}
        The gap {{ falls }} once the {{ plural(f.checks.imputed.cases, a.unit) }} with a missing control
        {{ "is" if f.checks.imputed.cases == 1 else "are" }} brought back: the {{ w.scale(f.contrast) }} is then
        {{ w.ranged(f.checks.imputed.figures) }}, with {{ p_equals(f.checks.imputed.p) }}
        {{- " after allowing for the other comparisons" if f.checks.multiplicity }}. The figures below are for complete cases.
      {% elif f.limited_by == "exact" and f.checks.exact.agrees %}
        The gap {{ falls }} by
        {{ "Fisher's exact test" if f.checks.exact.test == "fisher" else "a test that stays true when a few cases carry it" }}
        ({{ p_equals(f.checks.exact.p) }}).
      {% elif f.limited_by == "exact" %}
        The gap is not established, because a test that pools all the cases leans the other way.
      {% elif f.limited_by == "multiplicity" %}
        The gap {{ falls }} once it is counted as one of {{ f.checks.multiplicity.comparisons }} comparisons.
      {% elif f.only_imputed %}
        A gap does show once the {{ plural(f.checks.imputed.cases, a.unit) }} with a missing control
        {{ "is" if f.checks.imputed.cases == 1 else "are" }} brought back: the {{ w.scale(f.contrast) }} is then
        {{ w.ranged(f.checks.imputed.figures) }}. Which is right depends on why those values are missing. The figures
        below are for complete cases.
      {% elif f.held_by_prior %}
        The cases alone would show a gap, but the prior is skeptical enough to hold it back.
      {% endif %}
    - >
      {% if f.checks.overlap and f.checks.overlap.thin and f.limited_by != "overlap" %}
        Only a small part of the cases are alike on the other variables. The comparison rests on those, and the rates
        below extrapolate from them.
      {% endif %}
    - >
      {% if f.firmer_in_these_clusters %}
        Within these {{ plural(a.details.clusters, a.cluster) }} the gap is firmer than that. The doubt is about
        whether other {{ a.cluster.many }} would show it too.
      {% endif %}
    - "{{ say.doubt_from_clusters(a, f) }} {{ say.these_clusters_only(a, f) }}"
    - "{% if f.limited_by != 'overlap' %}{{ figures }}{% endif %}"
    - >
      {% if f.raw %}
        The raw counts are {{ w.of(f.raw.events[0], f.raw.cases[0]) }} and {{ w.of(f.raw.events[1], f.raw.cases[1]) }}.
        {% if f.established and f.raw.opposes %}
          They point the other way: the direction reverses with adjustment.
        {% elif controls and f.raw.beyond_chance and not (f.established or f.limited_by or f.held_by_prior
                                                        or f.firmer_in_these_clusters) %}
          That raw gap is not established once the other variables are taken into account.
        {% endif %}
      {% endif %}

  figures:
    - >
      {% if controls %}Adjusted for {{ plural(controls, "other variable") }},
      {% else %}With no adjustment for other variables,{% endif %}
      {% if f.versus %}
        the estimated rate is {{ g.first }}% for {{ say.first(a, f) }} and {{ g.second }}% for
        {{ say.second(a, f) }}.
      {% else %}
        the estimated rate is {{ g.second }}% for the {{ a.unit.many }} as they are, and {{ g.first }}% with
        each raised by {{ a.rise(f) }}{{ ", though not past the highest value recorded" if guard.capped }}.
      {% endif %}
    - >
      The difference is {{ "about " if not g.adds_up }}{{ g.difference }} percentage points (95% interval
      {{ interval(gap) }}), and the ratio of the rates
      {{ "is " ~ w.ranged(times) if g.ratio_agrees else "has the interval " ~ interval(times) }}.
    - >
      {% if odds %}
        The odds ratio{{ " for a typical " ~ a.cluster.one if a.sampled_with_clusters(f.term) }} is
        {% if single_odds %}{{ w.ranged(odds[0]) }}{{ w.given(a, odds[0]) }}.
        {% else %}
          {% for r in odds %}{{ w.separator(loop, ", and ") }}{{ w.ranged(r) }} where
          {{ w.where(a, a.conditions(r)) }}{% endfor %}.
        {% endif %}
      {% endif %}
    - >
      {% if odds and guard.has("deflated_odds") %}
        That is corrected for having many controls for these {{ a.unit.many }}.
      {% endif %}
    - >
      {% if f.checks.imputed and f.checks.imputed.gap %}
        The interval of the difference is wide enough to hold that with the incomplete cases brought back.
      {% endif %}
      {% if f.curved_gap %}Were the rate to follow a curve, the difference would be {{ w.ranged(f.curved_gap) }}.{% endif %}
    - >
      {% if prior_bound %}
        {{ "The size of the odds ratio" if single_odds else "At least one of the odds ratios" }} depends on the
        prior, because the data alone give no finite estimate.
      {% endif %}
    - >
      {% if gap.reason == "exact_limit" %}
        Where all of a group's cases had one outcome, the intervals of the rates are widened to its exact limit.
      {% endif %}
    - "{% if f.p_value is not none %}The adjusted test gives {{ p_equals(f.p_value) }}.{% endif %}"

  # One sentence for each variable by which the gap varies. `against` are the strata where it runs the other way.
  varies: >
    The gap varies by “{{ a.label_of(v.variable) }}”
    {%- if v.reverses %}, and reverses where that is
      {% for s in against %}{{ w.separator(loop) }}{{ say.stratum(s) }}
        {%- if s.cases %} ({{ w.of(s.events[0], s.cases[0]) }} for {{ say.first(a, f) }};
        {{ w.of(s.events[1], s.cases[1]) }} for {{ say.second(a, f) }}){% endif %}
      {%- endfor %}{{ ", and " ~ more | length ~ " more" if more }}.
      There the rate is {{ against[0].direction }} {{ "for " ~ say.first(a, f) if f.versus else "after the rise" }}
      {{- ", and it is " ~ v.usual ~ " where that is " ~ say.strata(v.along) if not f.established }}.
    {% else %}: the odds ratio runs from {{ w.ranged(ends[0].odds_ratio) }} where that is {{ say.stratum(ends[0]) }}
      to {{ w.ranged(ends[1].odds_ratio) }} where it is {{ say.stratum(ends[1]) }}.
    {% endif %}

others:
  lead: "{{ a.label_of(focus) }}."
  text: >
    {% if established and rest == 1 %}The other comparison establishes a difference too.
    {% elif established %}
      Of the other {{ plural(rest, "comparison") }}, {{ count(established) }}
      {{ "establishes" if established == 1 else "establish" }} a difference.
    {% elif rest == all %}
      None of the {{ count(all) }} comparisons establishes a difference, nor rules one out.
    {% else %}
      No difference is established in the other {{ "comparison" if rest == 1 else plural(rest, "comparison") }}.
    {% endif %}

waived:
  lead: "{{ 'An earlier rule.' if study.migrated_from == 1 else 'Safeguards waived.' }}"
  text: >
    {% if study.migrated_from == 1 %}
      These results were made before the safeguards existed, so their verdicts trust the model as stated.
    {% elif a.details.waived %}
      {{ "In " ~ w.analysis(a) ~ ", the" if elsewhere else "The" }} study turns off
      {{ "these safeguards" if a.details.waived[1:] else "this safeguard" }} against a false finding:
      {% for name in a.details.waived %}{{ w.separator(loop) }}{{ {
        "priors": "wider priors for the controls",
        "curves": "curves in numbers",
        "combinations": "controls that act together",
        "cluster_means": "each cluster's mix of cases",
        "cluster_gaps": "gaps that vary between clusters",
        "unnamed_clusters": "the search for clusters that it does not name",
        "range": "a rise within the number's range",
        "imputation": "bringing back incomplete cases",
        "exact_test": "the exact test",
        "multiplicity": "the correction for several comparisons",
        "overlap": "the check that the groups overlap",
      }[name] }}{% endfor %}.
    {% endif %}
