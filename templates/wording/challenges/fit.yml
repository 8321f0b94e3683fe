# "The model does not fit", and how far the groups overlap.
answer:
  lead: "{{ 'The model of “' ~ a.label_of(focus) ~ '”.' if several }}"
  text:
    - >
      {% if bare and not fit.missed %}The model has a rate for each group and nothing else, so it is bound to fit.
      {% elif fit.missed %}
        In {{ w.of(fit.missed, fit.groups | length) }} groups, the events observed fall outside the range that the
        model predicts. Up to one group in twenty does so by chance.
        {% if fit.numbers_missed %}
          Beyond that, the model may have the wrong shape for {{ w.labels(a, fit.numbers_missed) }}.
        {% else %}Beyond that, the model may lack an interaction.
        {% endif %}
      {% else %}
        In all {{ plural(fit.groups | length, "group") }} checked, the events observed fall within the range that the
        model predicts.
      {% endif %}
table:
  caption: Events observed and predicted{{ w.within(a) }}
  columns: [Group, Cases, Observed, Predicted, 95% range, Within range]
  cells: By focus cell{{ ", in the model of " ~ a.label_of(focus) if several }}
  risk: By band of fitted risk{{ ", in the model of " ~ a.label_of(focus) if several }}
  number: By band of {{ a.label_of(name) }}{{ ", in the model of " ~ a.label_of(focus) if several }}
  band: Band {{ band }}{{ " (lowest)" if lowest else " (highest)" if highest }}
  yes: yes
  no: no
  notes: >
    The range holds 95% of the data sets that the model would give. A group with a coefficient of its own is
    bound to fit, so the bands are the sterner test.
overlap:
  lead: "{{ a.label_of(focus) }}."
  text:
    - >
      {% for one, rare in stretched %}
        The adjusted rate for “{{ one.level }}” extrapolates for {{ share(one.share, decimals=0, observed=true) }}% of
        the cases: among cases like them, under {{ rare }}% have that level.
      {% else %}
        A model of who has each level finds almost no case for which an adjusted rate extrapolates.
      {% endfor %}
    - "{% if more %}The rates of {{ plural(more, 'more level') }} extrapolate too.{% endif %}"
    - >
      {% if scarce %}
        With only {{ plural(scarce.cases, a.unit) }} of “{{ scarce.at[focus] }}”, though, overlap is hard to judge.
      {% endif %}
bands:
  caption: "{{ a.label_of(focus) }} among cases of similar risk{{ w.within(a) }}"
  columns: [Group, Events, Cases, Raw rate (%)]
  band: Band {{ band }}{{ " (lowest risk)" if lowest else " (highest risk)" if highest }}
  notes: Cases are banded by the risk that the other variables alone give them.
