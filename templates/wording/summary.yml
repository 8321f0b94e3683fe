# The tables that span the analyses.
findings:
  caption: Each finding against each challenge
  columns:
    - Finding
    - Difference (points)
    - Adjusted p
    - Tipping prior SD
    - E-value of limit
    - Other models that agree
    - Outcomes to recode
    - Without any one {{ clustered[0].cluster.one if clustered else "cluster" }}
    - Unknowns to tip (%)
    - Fit checks missed
  group: "{{ 'Analysis “' ~ a.label ~ '”' if not a.is_alone }}"
  holds: holds
  holds_in_part: holds for those tested
  fails: fails
  untested: not tested
  none: none
  notes: >
    The difference in adjusted rates stands over its 95% interval. A finding is sturdier with a smaller p and tipping
    SD, and with a larger E-value and more outcomes to recode. A model agrees if its interval excludes zero on the same
    side. Unknowns are cases with no recorded group or outcome. A dash means that the challenge does not apply.
multiplicity:
  text: >
    This report examines {{ plural(contrasts, "contrast") }} as odds ratios in
    {{ plural(analyses, "analysis", "analyses") }}, and gives a verdict on {{ plural(findings, "comparison") }}.
    {% if study.migrated_from != 1 %}
      Unless that is waived, a verdict allows for the other comparisons of its own variable in its own analysis, but
      not for other variables or analyses.
    {% endif %}
    No interval is widened for their number. Where there is no real difference, up to one 95% interval in twenty
    will still leave out zero.
diagnostics:
  caption: Convergence of the sampler
  columns:
    - Analysis
    - Draws
    - Least bulk ESS
    - Least tail ESS
    - Largest R-hat
    - Reported quantities
    - Their least ESS
    - Their largest R-hat
  guarded: "{{ a.label }}, guarded for {{ a.label_of(focus) }}"
  notes: >
    ESS is the effective sample size. Every coefficient must reach a bulk and a tail ESS of 10,000, and everything an
    R-hat of at most 1.01, or the draws are not used.
    {% for label, s in subsampled %}
      For “{{ label }}”, a subsample of {{ count(s.rows) }} rows stood in for the part of the log likelihood that is not
      quadratic. Tested against every row at {{ s.tests }} draws, it erred by {{ fixed(s.error, 4) }} posterior SDs.
    {% endfor %}
    {% if subsampled %}Refits may do likewise, and results.json marks each figure that did.{% endif %}
