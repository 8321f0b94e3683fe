# The gap over a sequence of decisions. `a` is the first stage, `last` the last, and `f` a cumulative gap.
outcome: "{{ last.outcome_name }}, by way of every stage"
headline:
  text: >
    {% set stages = "the " ~ (all | length) ~ " stages" %}
    {% if f.established %}
      Over {{ stages }} together{{ ", with other characteristics allowed for" if adjusted }}, {{ say.first(a, f) }}
      {{ say.did(last) }} {{ "more" if f.direction == "higher" else "less" }} often than {{ say.second_again(a, f) }}
      {{- ", though the evidence is modest" if f.verdict == "modest" }}. By these estimates, the largest part of that gap
      arises at
      the stage
      “{{ a.label_of_analysis(f.largest) }}”.
      {% for stage in all if stage.name == f.largest %}{{ say.selection(stage) }}{% endfor %}
    {% else %}
      Over {{ stages }} together, these records do not establish that {{ say.first(a, f) }} {{ say.did(last) }} more or less
      often than {{ say.second_again(a, f) }}.
    {% endif %}
line:
  text: "{{ headline }} The chances are {{ g.first }}% and {{ g.second }}%. {{ unknown }}"
unknown: >
  {% if f.unknown != (0, 0) %}
    A stage's outcome is unknown for {{ count(f.unknown[0]) }} of the first group and {{ count(f.unknown[1]) }} of the second.
    They are taken to have fared like the others who reached that stage.
  {% endif %}
stopped:
  text: >
    No {{ say.group(a, focus, level) }} are counted at the stage “{{ a.label_of_analysis(stage) }}”, so their gap over all the
    stages is not estimated. The stages before it show where they fell away.
finding:
  text:
    - >
      Of {{ count(f.cases[0]) }} {{ say.first(a, f) }} at the first stage,
      {% if unknown %}
        at least {{ count(f.events[0]) }} went through every stage. Of {{ count(f.cases[1]) }} {{ say.second(a, f) }}, at least
        {{ count(f.events[1]) }} did. {{ unknown }}
      {% else %}
        {{ count(f.events[0]) }} went through every stage ({{ observed(f.events[0], f.cases[0]) }}%). Of {{ count(f.cases[1]) }}
        {{ say.second(a, f) }}, {{ count(f.events[1]) }} did ({{ observed(f.events[1], f.cases[1]) }}%).
      {% endif %}
    - >
      The {{ "adjusted" if adjusted else "estimated" }} chances are {{ g.first }}% and {{ g.second }}%
      {%- if f.established %}: a gap of {{ "about " if not g.adds_up }}{{ g.size }} points, and very likely between
        {{ g.least }} and {{ g.most }}.
        {% for stage, part in parts %}
          {{ "The stage" if loop.first else "and" if loop.last }} “{{ stage.label }}” {{ "accounts " if loop.first }}for
          {{ rough_percent(part) }}%{{ " of it" if loop.first }}{{ "." if loop.last else "," }}
        {% endfor %}
      {% else %}. Any gap is very likely under {{ g.bound }} {{ "point" if g.bound.text == "1" else "points" }}.
      {% endif %}
    - >
      {% if f.held_back_by %}
        The evidence is held back by the checks on the stage “{{ a.label_of_analysis(f.held_back_by) }}”.
      {% endif %}
none:
  text: >
    No gap can be followed through the stages, since
    {{ "no two groups that are compared both reach every one" if last.events else "nobody passed the last, “" ~
    last.label ~ "”" }}.
order:
  text: >
    The shares depend on an order. The second group is given the first one's chances a stage at a time, in this order:
    {% for stage in all %}{{ w.separator(loop, ", then ") }}“{{ stage.label }}”{% endfor %}. A stage's share is the part of
    the gap that opens at its turn. Another order would give other shares, and a stage that works the other way has a share
    below zero.
selection:
  text: >
    A later stage sees only those whom an earlier one let through. If an earlier stage passes weaker cases from one group,
    even-handed treatment afterwards would give that group a lower rate. So an even rate at a later stage does not show
    even treatment, and an uneven rate does not show uneven treatment. That stage's share may be too small or too large.
table:
  caption: The gap at each stage, and over them all
  columns: [Stage, Events, Against, Gap at the stage (points), Part of the whole gap (points), Share (%)]
  whole: All the stages
  verdict: {clear: clear, modest: modest evidence, inconclusive: no gap established}
  notes: >
    Estimates stand over their 95% intervals. The gap at a stage is that of its own analysis, among those who reached it,
    and selection alone can make it or hide it.
    Shares are given only of a whole gap that is established, and its counts only if every outcome is known.
figure:
  caption: The {{ "adjusted" if adjusted else "estimated" }} chance of getting through each stage, with 95% intervals
  alt: >
    A chart of each group's chance of passing the stages so far.
    {% for label, value in shown %}{{ label }}: {{ value }}. {% endfor %}
  x: Per cent of those who entered the first stage
  stage: Through “{{ stage.label }}”
  first: "{{ say.opening(say.first(a, f)) }}"
  second: "{{ say.opening(say.second(a, f)) }}"
