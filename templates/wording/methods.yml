# The four methods side by side. `m` says how each fared.
table:
  caption: The four methods side by side{{ w.within(a) }}
  columns: [Quantity, Maximum likelihood, Equation (2), Grid, Sampler]
  odds_ratio: Odds ratio
  risk_difference: Difference in adjusted rates (points)
  distance: Distance from the sampler, in posterior SDs
  largest: Largest, over all estimates and limits
  notes:
    - Each estimate stands over its 95% interval. A dash means that the method gives none.
    - "{% if abridged %}The other comparisons are in results.json.{% endif %}"
paragraph:
  text:
    - >
      {% if m.rank is none %}Maximum likelihood did not converge, because some columns are nearly collinear.
      {% else %}
        The model has {{ plural(a.details.columns, "column") }}, and the data identify
        {{ plural(m.rank, "direction") }} among them.
      {% endif %}
    - >
      {% if m.separated_cases %}
        {{ plural(m.separated_cases, a.unit) }} {{ "is" if m.separated_cases == 1 else "are" }} separated, so maximum
        likelihood gives only what the
        others can estimate, and its intervals for adjusted rates are too narrow.
      {% endif %}
    - >
      {% if m.approximate and m.approximate.at_mode %}
        Equation (2) has no maximum likelihood estimate to start from, so it is expanded at the posterior mode.
      {% endif %}
    - >
      {% if m.not_sampled %}With no draws to compare them with, no distances are given.
      {% elif m.no_grid == "clusters" %}
        Maximum likelihood here fits no cluster effects: its odds ratios average over the clusters, and its intervals
        are cluster-robust. The sampler's odds ratios hold within a cluster, and its differences in rates are
        for these clusters alone, so they are narrower than a finding's. Equation (2) and the grid do not apply.
      {% elif m.no_grid == "rank" %}The grid is not used above four directions.
      {% elif m.no_grid == "patterns" %}There are too many distinct cases for the grid.
      {% else %}The grid and the sampler are both exact, so they should differ by Monte Carlo error alone.
      {% endif %}
eigenvalues:
  caption: Eigenvalues of the weight matrix W{{ w.within(a) }}
  columns: [Directions, Number, Smallest, Largest]
  data: Decided by the data (0.9 or more)
  mostly_data: Mostly by the data (0.5 to 0.9)
  mostly_prior: Mostly by the prior (under 0.5)
  prior: Left to the prior (zero)
  notes: >
    Each eigenvalue is the weight that the data get against the prior in one direction. They add up to
    {{ fixed(m.approximate.effective_parameters, 1) }}, the effective number of parameters.
