# A study of shares. `f` is one group's count, and `who` that group in words.
headline:
  text: >
    {% if f.established %}
      {{ say.opening(who) }} were {{ "over" if f.direction == "higher" else "under" }}-represented, compared with the
      population{{ ", though the evidence is modest" if f.verdict == "modest" }}.
    {% else %}These records do not establish that {{ who }} were under- or over-represented{{ " overall" if f.uneven }}.
    {% endif %}
lead:
  text:
    - >
      {% if f.cases in (0, 1) %}{{ say.opening(who) }} make up {{ f.cases or "none" }} of the {{ plural(f.total, a.unit) }}
      {% else %}Of {{ plural(f.total, a.unit) }}, {{ count(f.cases) }} were {{ who }}
      {% endif %}
      ({{ observed(f.cases, f.total) }}%), against {{ share(f.population_share) }}% of the population
      {{- " where they arose, with each “" ~ a.label_of(d.by) ~ "” weighted by its " ~ a.unit.many if d.own_populations }}.
      {% if f.as_expected %}That is just what a random draw would give.
      {% else %}
        A random draw would give about {{ expected(f.expected) }}, so the count is {{ expected(f.excess | abs) }}
        {{ "over" if f.direction == "higher" else "short" }}: {{ expected(sds.estimate | abs) }} standard deviations.
      {% endif %}
      {% if d.without_cases %}
        No {{ a.unit.one }} comes from {{ listing(d.without_cases[:5], "or") }}{{ ", among others" if d.without_cases[5:] }},
        so the people there are left out of the comparison.
      {% endif %}
    - >
      {% if f.uneven %}
        Their share differs by {{ say.named(a.label_of(d.by)) }}, more than chance
        {{ "and the populations " if d.own_populations }}would usually make it ({{ p_equals(f.uneven.p) }}). So the
        {{ a.unit.many }} are not one random draw, and standard deviations overstate the evidence.
        {% if f.established %}The finding stands with that variation allowed for.
        {% else %}With that variation allowed for, no overall disparity is established.
        {% endif %}
        {% if not f.established and (d.strata_agreeing or d.strata_opposing) %}
          One is established in some part taken alone.
        {% endif %}
      {% endif %}
    - >
      The absolute disparity is {{ estimate(absolute).text.lstrip("−") }} points, and the comparative disparity
      {{ estimate(comparative).text.lstrip("−") }}%.
      {% if by_head %}That is a rate of {{ estimate(by_head) }} for every 1,000 of them in the population.{% endif %}
      {% if f.established %}The evidence is {{ f.verdict }}.
      {% else %}Their underlying share is very likely between {{ estimate(own, "lower") }}% and {{ estimate(own, "upper") }}%.
      {% endif %}
other:
  text: >
    {{ headline }} They make up {{ observed(f.cases, f.total) }}% of the {{ a.unit.many }}, and
    {{ share(f.population_share) }}% of the population{{ " so weighted" if d.own_populations }}.
    {% if f.uneven %}This allows for how their share differs by {{ say.named(a.label_of(d.by)) }}.{% endif %}
figure:
  caption: >
    Each group's share of the {{ a.unit.many }} and of the population. Each line covers the range in which the underlying
    share very likely lies (a 95% interval)
  alt: >
    A chart of shares. {% for label, value in shown %}{{ label }}: {{ value }}. {% endfor %}
  x: Per cent
  group: "{{ say.opening(who) }}"
  population: In the population
  cases: Among the {{ a.unit.many }}
objections:
  caption: Objections to this finding, and their answers
  columns: [Objection, Answer]
  lines:
    chance:
      question: Could it be chance?
      answer: >
        {{ {"clear": "Unlikely", "modest": "Possibly, but probably not", "inconclusive": "Yes"}[f.verdict] }}:
        {{ p_equals(f.p_value, least_p) }},
        {% if f.uneven %}allowing for the variation by {{ say.named(a.label_of(d.by)) }}.{% else %}by an exact test.{% endif %}
    benchmark:
      question: Is it the right population?
      answer: >
        The answer is only as good as that benchmark.
        {% if f.established %}
          For chance to explain it, the group's share of those eligible would have to be about
          {{ estimate(own, "lower" if f.direction == "higher" else "upper") }}% or
          {{ "more" if f.direction == "higher" else "less" }}.
        {% endif %}
    unknowns:
      question: Could those of unknown group{{ " or " ~ a.label_of(d.by) if d.own_populations }} change it?
      answer: >
        {% if d.holds_with_unknowns %}No. It stands with all {{ count(d.unknown) }} counted against it.
        {% elif d.unknown %}Yes. The {{ count(d.unknown) }} could {{ "undo it" if f.established else "hide a disparity" }}.
        {% endif %}
    strata:
      question: Does it hold throughout?
      answer: >
        {% if d.by %}
          {% set sides = ("over", "under") if f.direction == "higher" else ("under", "over") %}
          Taken apart by {{ say.named(a.label_of(d.by)) }}, into {{ plural(a.levels(d.by) | length, "part") }},
          {% if d.strata_agreeing %}
            they are shown to be {{ sides[0] }}-represented in {{ d.strata_agreeing }}
            {{- ", and the reverse in " ~ d.strata_opposing if d.strata_opposing }}.
          {% elif d.strata_opposing %}they are shown to be {{ sides[1] }}-represented in {{ d.strata_opposing }}.
          {% else %}the records establish no disparity in any one.
          {% endif %}
          {% if d.unplaced %}That leaves out {{ plural(d.unplaced, a.unit) }} for which it is unknown.{% endif %}
        {% endif %}
limits:
  text: >
    These figures do not show how any disparity arose.
    {{ "Apart from the variation by " ~ say.named(a.label_of(d.by)) ~ ", they" if uneven else "They" }} treat each
    {{ a.unit.one }} as drawn independently from the population, and so overstate the evidence if the same people appear
    many times.
table:
  caption: Each group's count against a random draw from the population
  columns: &columns
    - Group
    - Count
    - Expected
    - Share (%)
    - Population (%)
    - Absolute disparity (points)
    - Comparative disparity (%)
    - Standard deviations
    - One-sided p
    - Two-sided p
    - Corrected p
  notes: &notes >
    Shares and disparities stand over their {{ "exact " if not uneven }}95% intervals. The absolute disparity is the share less
    the population's, and the comparative one is that as a part of the population's. The tests are exact, and the one-sided one
    is on the side observed. Any corrected p allows for the number of tests in the table.
    {% if uneven %}
      Where a group's share differs by {{ say.named(a.label_of(d.by)) }}, its intervals and corrected p allow for that too.
      Its standard deviations and other p-values do not.
    {% endif %}
within:
  caption: Each group's count against a random draw, by {{ a.label_of(d.by) }}
  columns: *columns
  notes: *notes
within_figure:
  caption: The absolute disparity for {{ who }}, by {{ a.label_of(d.by) }}, with 95% intervals. Established ones are orange
  alt: A chart of the disparity for each value of {{ a.label_of(d.by) }}, with a line at zero.
  x: Share less the population's (percentage points)
overall: All together
rates:
  caption: Rates for every 1,000 of each group's population
  columns: [Group, Count, Population, "Rate for every 1,000", 95% interval]
  notes: >
    The intervals are exact for a Poisson count{{ ", and overall are widened where the parts differ" if uneven }}. Overall, the
    populations of any strata that have their own are added up.
ratios:
  caption: Ratios of the groups' rates by head of population
  columns: [Comparison, Ratio, 95% interval]
  label: "{{ r.at[r.term] }} against {{ r.versus[r.term] }}"
  notes: A dash means that the second group has no case. Where strata have their own populations, the ratio allows for them.
