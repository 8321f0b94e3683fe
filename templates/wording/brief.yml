# What the brief adds to the first page. Nothing here may speak in the first person, or state an opinion: in a
# declaration, only the declarant's own words do that.
materials:
  text: >
    The study is “{{ study.title }}”. Its records are in {{ listing(study.provenance.data | map(attribute="file")) }}.
    {% if study.source %}Their source is given as: {{ study.source.rstrip(".") }}.{% endif %}
method:
  regression:
    text: >
      The rates come from a logistic regression, which compares {{ study.unit.many }} that are alike in the
      characteristics allowed for. An adjusted rate is the average chance of the outcome if every {{ study.unit.one }}
      had that group or value and were otherwise unchanged. The calculation starts from an assumption (a prior) of no
      gap, so the records must pull the estimate away from it. “Very likely” means a probability of 95%, given that model.
      Evidence is called clear when the checks that were run all pass at the 1% level, and modest at the 5% level.
  shares:
    text: >
      Each group's count is compared with what a random draw from the population would give, by the exact binomial test. The
      absolute disparity is its share less the population's, and the comparative disparity is that as a part of the
      population's. Evidence is called clear at the 1% level, and modest at the 5% level.
  juries:
    text: >
      Each group of jurors is given its own chance of voting to convict, and each verdict updates what is believed of those
      chances. “Very likely” means a probability of 90%, given that model.
checking:
  text: >
    The full report gives every table and method. Anyone with the study file and the records can recompute each figure.
    {% for one in study.provenance.data[:3] %}
      The SHA-256 digest of {{ one.file }} begins {{ one.sha256[:16] }}.
    {% endfor %}
    {% if study.provenance.data[3:] %}
      The full report has the digests of all {{ study.provenance.data | length }} files.
    {% endif %}
declaration:
  title: Declaration of {{ study.filing.declarant }}
  number: "{{ 'No. ' if study.filing.number and study.filing.number[0].isdigit() }}{{ study.filing.number or '' }}"
  dated: Dated
