# The first page: one finding, for a reader with two minutes. It uses no term of art, and gives no advice on software.
# `f` is the finding, and `g` its rates and gap, printed so that they agree with one another.
headline:
  text: "{{ say.headline(a, f) }}"

no_finding:
  headline:
    text: >
      {% if a.events == 0 %}None of the {{ plural(a.cases, a.unit) }} {{ say.did(a, 1) }}.
      {% elif a.events == a.cases %}All {{ plural(a.cases, a.unit) }} {{ say.did(a, a.cases) }}.
      {% else %}
        Of {{ plural(a.cases, a.unit) }}, {{ count(a.events) }} {{ say.did(a, a.events) }}
        ({{ observed(a.events, a.cases) }}%).
      {% endif %}
  lead:
    text: >
      {% if a.events in (0, a.cases) %}With one outcome for all, these records can show no disparity.
      {% else %}This analysis singles out no groups to compare, so it gives estimates but states no finding.
      {% endif %}

lead:
  text:
    - >
      {% if f.raw %}
        {% for who in (say.first(a, f), say.second(a, f)) %}
          {% set events, cases = f.raw.events[loop.index0], f.raw.cases[loop.index0] %}
          {% if cases == 1 %}Among {{ who }}, {{ events }} of 1
          {% else %}Of {{ count(cases) }} {{ who }}, {{ count(events) if events else "none" }}
          {% endif %}
          {{ say.did(a, events) if loop.first else say.did_too(a, events) }}
          {{- " (" ~ observed(events, cases) ~ "%)" if events }}.
        {% endfor %}
      {% else %}
        Of {{ plural(a.cases, a.unit) }}, {{ count(a.events) }} {{ say.did(a, a.events) }}
        ({{ observed(a.events, a.cases) }}%).
      {% endif %}
    - >
      {% set allowing = say.allowed(a, f.term) %}
      {% if f.limited_by == "overlap" %}
        Too few {{ a.unit.many }} are otherwise alike for any gap to be measured.
      {% else %}
        {% if not f.versus %}
          {{ "Allowing for " ~ allowing ~ ", a" if allowing else "A" }} rise of {{ a.rise(f) }} in
          {{ say.named(a.label_of(f.term)) }} goes with a change in the rate from {{ g.second }}% to {{ g.first }}%
        {%- elif allowing %}Allowing for {{ allowing }}, the rates are {{ g.first }}% and {{ g.second }}%
        {%- else %}A cautious estimate puts the underlying rates at {{ g.first }}% and {{ g.second }}%
        {%- endif %}
        {%- if f.established %}: a gap of {{ "about " if not g.adds_up }}{{ g.size }} {{ a.measure.gap_units }},
          and very likely between
          {{ g.least }} and {{ g.most }}. The evidence is {{ f.verdict }}.
          {% if f.raw and f.raw.opposes %}The observed counts point the other way, because the groups differ.{% endif %}
        {% elif not f.is_bounded %}.
        {% else %}.
          {% set is_of_the_complete = (f.only_imputed or f.limited_by == "imputed") and not f.checks.imputed.gap %}
          {{ "Among those counted, any" if is_of_the_complete else "Any" }}
          {{ "average " if f.is_average or allowing or a.details.clusters }}gap is very likely under {{ g.bound }}
          {{ a.measure.gap_units.removesuffix("s") if g.bound.text == "1" else a.measure.gap_units }}.
          A smaller one is not ruled out.
        {% endif %}
      {% endif %}
    - >
      {% for v in f.variation if v.varies and f.limited_by != "overlap" %}
        {% set variable = say.named(a.label_of(v.variable)) %}
        {% if v.reverses %}
          The gap reverses with {{ variable }}. The rate {{ "for " ~ say.first(a, f) if f.versus else "after the rise" }} is
          {% if v.along %}the {{ v.usual }} where that is {{ say.strata(v.along) }}, but the
          {{ v.against[0].direction }} where it is
          {% else %}the {{ v.against[0].direction }} where that is
          {% endif %}
          {{ say.strata(v.against) }}.
        {% else %}The gap differs with {{ variable }}.
        {% endif %}
      {% endfor %}
      {{ say.opposed_clusters(a, f) }}
      {{ say.bend(a, f) }}
    - >
      {% if f.departure and f.departure.cause == "posterior" %}
        A simpler calculation
        {% if f.stated.allows == "inconclusive" %}establishes no gap.
        {% else %}shows a {{ f.stated.allows }} gap{{ " the other way" if f.departure.change == "reverses" }}.
        {% endif %}
        {{ w.departure(a, f) }}
      {% endif %}
    - >
      {% set falls = "is not established" if f.verdict == "inconclusive" else "is only modest" %}
      {% if f.limited_by == "imputed" %}
        The gap {{ falls }} once the {{ a.unit.many }} with incomplete records are brought back.
      {% elif f.limited_by == "exact" %}The gap {{ falls }} by a stricter test, which guards against small numbers.
      {% elif f.limited_by == "multiplicity" %}
        The gap {{ falls }} once it is counted as one of {{ f.checks.multiplicity.comparisons }} comparisons.
      {% elif f.only_imputed %}
        A gap does show once the {{ a.unit.many }} with incomplete records are brought back, with the
        {{ "higher" if f.checks.imputed.figures.side == 1 else "lower" }} rate
        {{ "for " ~ say.first(a, f) if f.versus else "after the rise" }}.
      {% elif f.held_by_prior %}
        The records alone would show a gap, but the study starts from a doubt strong enough to hold it back.
      {% endif %}
      {{ say.doubt_from_clusters(a, f) }}
      {{ say.selection(a) }}
      {% if f.firmer_in_these_clusters %}
        Within these {{ plural(a.details.clusters, a.cluster) }} the gap is firmer. The doubt is whether others
        would show it too.
      {% endif %}

figure:
  caption: >
    How often {{ a.unit.many }} {{ say.did(a) }}. Each line covers the range in which the underlying rate very likely
    lies (a 95% interval)
  alt: >
    A chart of rates. {% for label, value in shown %}{{ label }}: {{ value }}. {% endfor %}
  x: Per cent {{ a.outcome.label or "with the outcome" }}
  first: >
    {% if f.versus %}{{ say.opening(say.first(a, f)) }}
    {% else %}With {{ say.named(a.label_of(f.term)) }} higher by {{ a.rise(f) }}{% endif %}
  second: >
    {% if f.versus %}{{ say.opening(say.second(a, f)) }}{% else %}{{ say.opening(a.unit.many) }} as they are{% endif %}
  observed: Observed
  adjusted: "{{ 'Adjusted' if say.allowed(a, f.term) else 'Estimated' }}"

allowed:
  text: >
    {% set controls = a.controls(f.term) %}
    {% if not controls %}No other characteristic was allowed for.
    {% elif controls[8:] %}
      Only {{ controls | length }} recorded characteristics were allowed for, among them {{ say.names(a, controls[:4]) }}.
    {% else %}Only {{ say.names(a, controls) }} {{ "were" if controls[1:] else "was" }} allowed for.
    {% endif %}
    {% if a.details.clusters %}
      {% if a.details.guards[f.term].these_clusters_only %}{{ say.these_clusters_only(a, f) }}
      {% else %}
        The {{ a.unit.many }} come from {{ plural(a.details.clusters, a.cluster) }}, and the rate and the gap may
        differ from one to another.
      {% endif %}
    {% endif %}
    {{ say.unnamed_clusters(a, f) }}
    {% set changes = a.details.guards[f.term].changes %}
    {% if changes and f.limited_by != "overlap" %}
      The model that the study states was changed, so that {{ w.additions(a, changes, 8) }}.
      {% set pooled = ", and with no effect for each " ~ a.cluster.one %}
      {% set unchanged = "Unchanged" ~ (pooled if stated and stated.is_pooled else "") %}
      {% if stated and stated.size.text == g.size.text and not stated.is_reversed %}{{ unchanged }}, it gives the same gap.
      {% elif stated %}
        {{ unchanged }}, it gives a gap of {{ stated.size }} {{ a.measure.gap_units }}
        {{- " the other way" if stated.is_reversed }},
        against the {{ g.size }} here.
      {% endif %}
    {% endif %}

objections:
  caption: Objections to this finding, and their answers
  columns: [Objection, Answer]
  # Each is a question and its answer. One with no answer is left out.
  lines:
    chance:
      question: Could it be chance?
      answer: >
        {% if f.limited_by != "overlap" %}
          {% set p = ": " ~ p_equals(f.p_value) if f.p_value is not none else "" %}
          {% if f.verdict == "clear" %}Unlikely{{ p }}.
          {% elif f.verdict == "modest" %}Possibly, but probably not{{ p }}.
          {% elif f.held_by_prior %}Unlikely{{ p }}. It is the starting assumption that holds the finding back.
          {% elif f.p_alone_would_do %}Not ruled out. One test gives {{ p_equals(f.p_value) }}, but a finding needs them all.
          {% elif f.bend %}The average could be{{ p }}. The bend is unlikely to be: {{ p_equals(f.bend.p) }}.
          {% elif f.is_average %}The average could be{{ p }}. That the gap differs is unlikely to be chance.
          {% else %}Yes, any gap seen could be{{ p }}.
          {% endif %}
          {% if f.raw and f.raw.one_sided_p and not (say.allowed(a, f.term) or a.findings[1:]) %}
            The exact probability of a result this uneven is {{ p_value(f.raw.one_sided_p, 0.00001) }} in this direction, and
            {{ p_value(f.raw.fisher_p, 0.00001) }} in either.
          {% endif %}
        {% endif %}
    prior:
      question: Did the starting assumption produce it?
      answer: >
        {% if f.established and f.prior %}
          {% if f.prior.holds_under_tighter %}No. It leans towards no gap, and the finding survives far more doubtful ones.
          {% else %}No. It leans towards no gap. But far more doubtful ones would undo the finding.
          {% endif %}
        {% endif %}
    omitted:
      question: "{{ 'Could something unrecorded explain it?' if f.established else 'Could something unrecorded hide a gap?' }}"
      answer: >
        {% if not f.established %}
          {% if f.limited_by != "overlap" %}Yes, if it favoured one side and was not allowed for. That was not tested.{% endif %}
        {% elif not f.omitted %}Possibly. That was not tested.
        {% elif not f.omitted.ratio.side %}Yes, even something weak.
        {% else %}
          {% set times = ("about " if f.omitted.fragile else "at least ") ~ say.times(f.omitted.e_value.lower) ~ " times as" %}
          {{ "Yes:" if f.omitted.fragile else "Only" }} something {{ times }} common
          {{ "in one group" if f.versus else "after the rise" }}, that also made the outcome {{ times }} likely.
          {% if f.firmer_in_these_clusters %}
            That is for the gap in {{ a.cluster.many }} generally, which is less certain than the gap given above.
          {% endif %}
        {% endif %}
    models:
      question: Does it turn on what is allowed for?
      answer: >
        {% set m = f.models %}
        {% if m and m.others and f.limited_by != "overlap" and (f.established or not f.limited_by) %}
          {% set tried = "the one other choice tried" if m.others == 1 else "the " ~ m.others ~ " other choices tried" %}
          {% if f.established and m.agree == m.others %}No. The gap shows under {{ "each of " if m.others != 1 }}{{ tried }}.
          {% elif f.established %}
            {% if m.oppose and not m.agree %}
              Yes. The gap runs the other way under {{ m.oppose ~ " of " if m.others != 1 }}{{ tried }}.
            {% else %}
              Yes. The gap {{ "shows under " ~ m.agree ~ " of" if m.agree else "does not show under" }} {{ tried }}
              {{- ", and under " ~ m.oppose ~ " it runs the other way" if m.oppose }}.
            {% endif %}
          {% elif m.gaps %}Yes. A gap shows under {{ m.gaps ~ " of " if m.others != 1 }}{{ tried }}.
          {% else %}No. No gap shows under {{ tried }}.
          {% endif %}
        {% endif %}
    recoding:
      question: Do a few {{ a.unit.many }} drive it?
      answer: >
        {% if f.established and f.recoding and f.recoding.outcomes.estimate %}
          Changing the outcome for {{ plural(f.recoding.outcomes.estimate, a.unit) }}, chosen to do the most harm,
          would undo it.
        {% endif %}
    clusters:
      question: Does one {{ a.cluster.one }} drive it?
      answer: >
        {% if f.established and f.clusters_left_out %}
          {% if not f.clusters_left_out.holds %}Yes. It fails once one particular {{ a.cluster.one }} is left out.
          {% elif f.clusters_left_out.screened or f.clusters_left_out.refitted == a.details.clusters %}
            No. It stands without any one of the {{ count(a.details.clusters) }}.
          {% else %}Not one of the {{ f.clusters_left_out.refitted }} that were tested.
          {% endif %}
        {% endif %}
    incomplete:
      question: Could the incomplete records change it?
      answer: >
        {% set i = f.checks.imputed %}
        {% if i and f.limited_by != "overlap" %}
          {% set filled = "with likely values filled in for " ~ plural(i.cases, a.unit) %}
          {% if f.limited_by == "imputed" %}Yes. The evidence is weaker {{ filled }}.
          {% elif f.only_imputed %}Yes. A gap shows {{ filled }}.
          {% elif f.established %}It stands {{ filled }}. Unlikely values were not tested.
          {% else %}There is still no finding {{ filled }}.
          {% endif %}
        {% endif %}
    unknowns:
      question: >
        {% set u = f.unknowns %}
        Could those of unknown {{ listing(["group" if u.unknown_group else "", "outcome" if u.unknown_outcome else ""] |
        select, "or") }}
        change it?
      answer: >
        {% set u = f.unknowns %}
        {% if u and u.placements %}
          {% if u.holds %}No. It stands with {{ "all " ~ count(u.unknown) if u.unknown != 1 else "that one" }} counted against it.
          {% elif u.tipping_share %}
            Yes, if about {{ rough_share(u.tipping_share, u.tipping_error) }}% of those {{ count(u.unknown) }} were
            added in the way least favourable to it.
          {% else %}Yes. It fails with those {{ count(u.unknown) }} counted against it.
          {% endif %}
        {% elif u and u.unknown and f.limited_by != "overlap" %}
          Yes. The {{ plural(u.unknown, a.unit) }} could {{ "change it" if f.established else "hide a gap" }}.
        {% endif %}
    overlap:
      question: Are they alike enough to compare?
      answer: >
        {% if f.limited_by == "overlap" %}No. The other characteristics all but tell them apart.
        {% elif f.checks.overlap and f.checks.overlap.thin %}Only a small part of them. The comparison rests on those.
        {% endif %}
    fit:
      question: Does the calculation fit the records?
      answer: >
        {% if fit and fit.missed %}
          Not everywhere. It misses the count in {{ w.of(fit.missed, fit.groups | length) }} groups checked, where up
          to one in twenty would be chance.
        {% endif %}

# One line for another finding, in analysis `b`. `same` says that it makes the leading comparison again.
other:
  text: >
    {% set allowing = say.allowed(b, f.term) %}
    {% set analysis %}
      Another analysis, “{{ b.label }}”, of {{ plural(b.cases, b.unit) }},
      {{ "allows for " ~ allowing if allowing else "makes no adjustment" }}
      {{- " and lets the gap differ with " ~ say.names(b, b.partners(f.term)) if b.partners(f.term) }}.
    {% endset %}
    {% if not b.is_main %}{{ "This too is from that analysis." if again else analysis }}{% endif %}
    {% set is_brief = same and not b.earlier_stage %}
    {% if is_brief and f.established and f.conclusion == leading.conclusion %}
      It puts the gap at {{ g.size }} {{ a.measure.gap_units }}{{ " on average" if f.is_average }}, in the same direction,
      and the evidence is {{ f.verdict }}.
    {% elif is_brief and not f.established and f.limited_by != "overlap" %}It establishes no gap.
    {% else %}
      {{ say.headline(b, f) }}
      {% if f.limited_by != "overlap" %}
        The {{ "adjusted" if allowing else "estimated" }} rates are {{ g.first }}% and {{ g.second }}%.
      {% endif %}
    {% endif %}
    {% for v in f.variation if v.reverses %}The gap reverses with {{ say.named(b.label_of(v.variable)) }}. {% endfor %}
    {{ say.opposed_clusters(b, f) }}
    {{ say.bend(b, f) }}
    {{ say.selection(b) }}
more:
  text: >
    The report gives {{ plural(rest, "more comparison") }},
    {% if rest == 1 %}which establishes {{ "a" if established else "no" }} gap.
    {% else %}
      of which {{ count(established) if established else "none" }} {{ "establishes" if established in (0, 1) else
      "establish" }} a gap.
    {% endif %}

limits:
  text: >
    These figures show how outcomes and characteristics went together. They do not show why any decision was made.
    {% if not (a.details.clusters or (a.leading and a.details.guards[a.leading.term].unnamed_clusters)) %}
      They treat each {{ a.unit.one }} as independent of the others.
    {% endif %}
    {% if a.findings and not a.challenged %}The usual objections were not tested.{% endif %}
