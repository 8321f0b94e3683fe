# What the data cannot say, by kind of note. `n` is one note, and `notes` those that share a paragraph.
no_events:
  lead: No events.
  text: >
    None of the {{ plural(a.cases, a.unit) }} had the outcome {{ w.outcome(a) }}, so they can show no disparity.
    Each comparison in this analysis rests on the prior.
all_events:
  lead: Every case is an event.
  text: >
    Every one of the {{ plural(a.cases, a.unit) }} had the outcome {{ w.outcome(a) }}, so they can show no
    disparity. Each comparison in this analysis rests on the prior.
constant:
  lead: Constant.
  text: >
    {{ plural(total, "variable is", "variables are") }} the same for every case, and so set aside:
    {% for n in notes %}{{ w.separator(loop) }}{{ w.labels(a, n.variables) }}{% endfor %}.
separated:
  lead: Separated.
  text: >
    In {{ plural(total, "group") }}, every case had the same outcome (events of cases):
    {{ w.cells(a, notes, more) }}. Comparisons with such a group have no maximum likelihood estimate, and their size
    depends on the prior.
jointly_separated:
  lead: Separated.
  text: >
    The outcome of {{ plural(n.cases, a.unit) }}{{ " (" ~ plural(n.events, "event") ~ ")" if n.events is not none }} is
    predicted perfectly{{ " by " ~ w.labels(a, n.variables) if n.variables }}. The estimates involved have no maximum
    likelihood value, and their size depends on the prior.
empty:
  lead: Empty cells.
  text: >
    There is no case where {{ w.cells(a, notes, more) }}. What is particular to such a cell rests on the prior alone.
identical:
  lead: Collinear.
  text: >
    {{ w.labels(a, n.variables) }} are identical, so the data inform only the sum of their coefficients.
    The prior decides how it is divided.
collinear:
  lead: Collinear.
  text: >
    {{ w.labels(a, n.variables) }} overlap exactly, so the data inform only a sum of their effects.
    The prior decides how it is divided.
sparse:
  lead: Sparse.
  text: >
    {{ plural(total, "group has", "groups have") }} fewer than ten cases (events of cases):
    {{ w.cells(a, notes, more) }}.
missing_code:
  lead: A missing code?
  text: >
    The value “{{ n.level }}” of {{ w.labels(a, n.variables) }} ({{ plural(n.cases, a.unit) }}) is treated as real,
    but may be a missing code.
  advice: If it is, list it under “missing” in the study file.
far_value:
  lead: A far value.
  text: >
    In {{ plural(n.cases, a.unit) }}, {{ w.labels(a, n.variables) }} lies far beyond all its other
    values{{ ", at " ~ n.level if n.level }}. It is treated as real, and it can decide that variable's slope in the
    stated model.
  advice: If it is a slip or a code, mend it or list it under “missing” in the study file.
few_events:
  lead: Few events.
  text: >
    Only {{ plural(n.cases, a.unit) }} had the rarer outcome, which is few for a model with
    {{ a.details.methods.rank }} things to estimate. The stated model's odds ratios are likely to lie further from 1
    than the truth.
absent_level:
  lead: Levels with no cases.
  text: >
    These are left out:
    {% for n in notes %}{{ "; " if not loop.first }}“{{ n.level }}” of {{ w.labels(a, n.variables) }}{% endfor %}.
withheld:
  lead: Withheld.
  text: >
    Some groups by {{ w.labels(a, n.variables) }} have fewer than five {{ a.unit.many }}. They are in the model, where
    their own estimates rest largely on the prior. Those estimates and their events are not shown, nor any other count that
    would give theirs back.
  advice: To show them, gather small levels under “levels” in the study file.
few_clusters:
  lead: Few clusters.
  text: With {{ plural(n.clusters, a.cluster) }}, their SDs depend partly on the prior, and cluster-robust intervals are rough.
