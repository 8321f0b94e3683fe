"""The clusters of an analysis that publishes them."""

import numpy as np

from analysis.findings.comparisons import Comparison
from analysis.fits.quantities import Recorder
from analysis.fits.sampled import SampledFit
from analysis.model.encoders import CLUSTER
from analysis.model.model import Model
from analysis.progress import log
from analysis.questions.units import shrunk, standing
from analysis.results.schema.estimates import Estimate
from analysis.results.schema.units import Units

_MOST_GAPS = 3


def published(
    model: Model, posterior: SampledFit | None, comparisons: list[Comparison], labels: tuple[str, ...], record: Recorder
) -> tuple[Units, list[Estimate]]:
    log.info("%s: comparing the clusters", record.analysis)
    assert model.clusters
    names = [labels[number] for number in np.unique(model.values[CLUSTER])]
    listed = np.ones(len(names), bool)  # until `privacy` has its say
    pairs = [one for one in comparisons if not one.against_rest and one.variable in model.varying][:_MOST_GAPS]
    spreads = standing.spreads(model, pairs, names, listed)
    tested = [one.gap.identity for one in spreads if one.gap]
    pairs = [one for one in pairs if one.difference().identity in tested]
    records = list(shrunk.records(posterior, pairs, names, listed, record)) if posterior else []
    return Units(withheld=0, spreads=spreads), records
