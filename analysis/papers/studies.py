"""The bundled studies: each fitted as a user's study is, with the side calculations on the two papers."""

from dataclasses import dataclass, field

from scipy.special import expit, logit

from analysis.cases.selection import select_all
from analysis.cases.source import load_source
from analysis.cases.trials import load_trials
from analysis.design import build_model
from analysis.estimates.juries import JuryStudy
from analysis.inference.cores import single_threaded_blas
from analysis.papers import equation_two, notebook, recovery
from analysis.papers.simulation import bundled_folder, bundled_yaml
from analysis.progress import log
from analysis.results.document import Record, Results
from analysis.results.fitting import fit_study
from analysis.study.loader import StudyFile, load_study

STUDIES = ("florida", "georgia", "los-angeles", "flowers")


@dataclass(frozen=True)
class Bundled:
    results: Results
    side: Record = field(default_factory=dict)


def _los_angeles(study_file: StudyFile, results: Results) -> Record:
    paper, settings = (bundled_yaml("los-angeles", name) for name in ("paper.yml", "simulation.yml"))
    selected, seed = select_all(load_source(study_file)), study_file.study.seed
    model = build_model(study_file, "race", selected["race"])
    truth = recovery.true_coefficients(model, settings)
    crime = {
        record["term"]: record["estimate"]
        for record in results.document["estimates"]
        if (record["analysis"], record["quantity"], record["method"]) == ("crime", "coefficient", "sampled")
    }
    before = logit(paper["figures"]["before"]["value"])
    log.info("Recovering known effects from simulated data sets")
    return {
        "synthetic": True,
        "paper": paper,
        "settings": settings,
        "most_further_victims": float(selected["people"].variables["VICTOTMO"].values.max()),
        "moved": {name: float(expit(before + crime[name])) for name in ("RAPE", "DWEAPON")},
        "recovery": [
            row for sample in paper["samples"] for row in recovery.recovery(model, truth, **sample, seed=seed)
        ],
        "separation": equation_two.separation(),
        "rank": equation_two.deficient_rank(model),
        "norm": equation_two.norm_claim(),
        "baselines": equation_two.baseline_imbalance(model, "VICRACE"),
    }


def _flowers(study_file: StudyFile, _: Results) -> Record:
    juries, printed = study_file.study.juries, bundled_yaml("flowers", "notebook.yml")
    assert juries
    study = JuryStudy.of(juries, load_trials(study_file, juries))
    return {"printed": printed} | notebook.side_calculations(study, juries.grid, printed, study_file.study.seed)


def fit_bundled(name: str) -> Bundled:
    log.info("Fitting the %s study", name)
    study_file = load_study(bundled_folder(name) / "study.yml")
    side = {"los-angeles": _los_angeles, "flowers": _flowers}.get(name)
    results = Results(fit_study(study_file).document)
    with single_threaded_blas():
        return Bundled(results, side(study_file, results) if side else {})
