"""The bundled studies: each fitted as a user's study is, with the side calculations on the two papers."""

from collections.abc import Callable
from dataclasses import dataclass

from scipy.special import expit, logit

from analysis.cases.clean.selection import select_all
from analysis.cases.clean.source import load_source
from analysis.inference.blas import single_threaded_blas
from analysis.model.stated import build_model
from analysis.papers import equation_two, notebook, recovery
from analysis.papers.claims import check_claims, significant
from analysis.papers.schema import Flowers, LosAngeles, Side
from analysis.papers.simulation import bundled_folder, bundled_yaml
from analysis.progress import log
from analysis.questions.fitting import fit_study
from analysis.questions.juries.cases import load_trials
from analysis.questions.juries.estimates import JuryStudy
from analysis.results.document import Results
from analysis.results.lookup import Records
from analysis.results.schema.kinds import Kind, Method
from analysis.study.loader import StudyFile, load_study

STUDIES = ("florida", "georgia", "los-angeles", "flowers", "castaneda")


@dataclass(frozen=True)
class Bundled:
    results: Results
    side: Side | None = None


def _los_angeles(study_file: StudyFile, results: Results) -> LosAngeles:
    paper, settings = (bundled_yaml("los-angeles", name) for name in ("paper.yml", "simulation.yml"))
    selected, seed = select_all(load_source(study_file)), study_file.study.seed
    model = build_model(study_file.study, "race", selected["race"])
    truth = recovery.true_coefficients(model, settings)
    crime = {one.term: one.span[1] for one in Records(results.typed, "crime").select(Kind.COEFFICIENT)}
    before = logit(paper["figures"]["before"]["value"])
    log.info("Recovering known effects from simulated data sets")
    return LosAngeles(
        paper=paper,
        settings=settings,
        claims=check_claims(results.typed, paper["claims"]),
        significant=[one.name for one in results.typed.estimates if one.method is Method.SAMPLED and significant(one)],
        most_further_victims=float(selected["people"].variables["VICTOTMO"].values.max()),
        moved={name: float(expit(before + crime[name])) for name in ("RAPE", "DWEAPON")},
        recovery=[row for sample in paper["samples"] for row in recovery.recovery(model, truth, **sample, seed=seed)],
        separation=equation_two.separation(),
        rank=equation_two.deficient_rank(model),
        norm=equation_two.norm_claim(),
        baselines=equation_two.baseline_imbalance(model, "VICRACE"),
    )


def _flowers(study_file: StudyFile, _: Results) -> Flowers:
    juries, printed = study_file.study.juries, bundled_yaml("flowers", "notebook.yml")
    assert juries
    study = JuryStudy.of(juries, load_trials(study_file, juries))
    return notebook.side_calculations(study, juries.grid, printed, study_file.study.seed)


def fit_bundled(name: str) -> Bundled:
    log.info("Fitting the %s study", name)
    study_file = load_study(bundled_folder(name) / "study.yml")
    sides: dict[str, Callable[[StudyFile, Results], Side]] = {"los-angeles": _los_angeles, "flowers": _flowers}
    results = Results(fit_study(study_file).typed)
    with single_threaded_blas():
        return Bundled(results, sides[name](study_file, results) if name in sides else None)
