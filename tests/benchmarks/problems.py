"""The benchmark's inputs. All are simulated, apart from the Mississippi jurors where their files are at hand."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.special import expit

from analysis.cases.clean.selection import select_all
from analysis.cases.clean.source import load_source
from analysis.model.stated import build_model
from analysis.study.loader import load_study

ROOT = Path(__file__).parents[2]
LOS_ANGELES = ROOT / "data" / "los-angeles" / "study.yml"
MISSISSIPPI = ROOT.parent / "shared" / "studies" / "mississippi"


def model_of(study, name):
    study_file = load_study(study, trust=True)
    return build_model(study_file.study, name, select_all(load_source(study_file))[name])


def save_study(folder, name, study):
    path = folder / f"{name}.yml"
    path.write_text(yaml.safe_dump(study))
    return path


def relocated(source, folder, name, analyses):
    """A copy of a study in `folder`, with only the analyses that `analyses` makes from the original's."""
    study = yaml.safe_load(source.read_text())
    for section in [study["data"], *study["data"].get("join", [])]:
        section["file"] = str(source.parent / section["file"])
    study["analyses"] = analyses(study)
    return save_study(folder, name, study)


def all_answers(study):
    header = pd.read_csv(MISSISSIPPI / "voir_dire_answers.csv", nrows=0).columns[3:]
    answers = [name for name in header if name not in ("married", "children", "religious", "education")]
    study["variables"] |= {name: {"type": "binary"} for name in answers}
    return {"main": {"terms": ["race", *answers]}}


def clustered(study):
    return {"main": study["analyses"]["adjusted"] | {"cluster": "trial__id"}}


def one_row_a_case(model):
    """The arrays that a user would hand to `sample_logistic`."""
    counts = np.concatenate([model.events, model.trials - model.events]).astype(int)
    X, y = np.vstack([model.data.X] * 2), np.repeat([1.0, 0.0], len(model.trials))
    order = np.random.default_rng(0).permutation(counts.sum())
    return np.repeat(X, counts, axis=0)[order], np.repeat(y, counts)[order], model.design.prior_sd


def sampling_problems(folder):
    rng = np.random.default_rng(2027)

    def outcome(X, intercept, spread):
        return (rng.random(len(X)) < expit(X @ np.r_[intercept, rng.normal(0, spread, X.shape[1] - 1)])).astype(float)

    yield "Race analysis", one_row_a_case(model_of(LOS_ANGELES, "race"))
    if MISSISSIPPI.is_dir():
        yield (
            "Mississippi, all answers",
            one_row_a_case(model_of(relocated(MISSISSIPPI / "study.yml", folder, "all", all_answers), "main")),
        )
    X = np.c_[np.ones(427), rng.random((427, 9)) < [0.3, 0.2, 0.5, 0.1, 0.3, 0.4, 0.2, 0.1, 0.035]]
    yield "Separated", (X, outcome(X, -2.7, 0.7) * (1 - X[:, -1]), np.r_[50, [10] * 4, [2] * 5])
    yield "Combined analysis", one_row_a_case(model_of(LOS_ANGELES, "combined"))
    X = np.c_[np.ones(20_000), rng.normal(size=(20_000, 29))]
    yield "Continuous", (X, outcome(X, -1, 0.2), np.r_[50, [2] * 29])


def large_study(folder, rows, focus=False, suffix="csv"):
    """Forty columns: the intercept, a focus of two levels, a category of five, ten numbers and 22 binaries."""
    rng, file = np.random.default_rng(rows), f"cases-{rows}.{suffix}"
    if not (folder / file).exists():
        columns = {f"x{n}": rng.normal(size=rows).round(4) for n in range(10)}
        columns |= {
            f"b{n}": (rng.random(rows) < share).astype(int) for n, share in enumerate(np.geomspace(0.01, 0.5, 22))
        }
        group = rng.random(rows) < expit(columns["x0"] / 2)
        eta = -1.5 + 0.4 * group + sum(rng.normal(0, 0.25) * column for column in columns.values())
        columns |= {"group": np.where(group, "B", "A"), "region": rng.choice(list("vwxyz"), rows)}
        frame = pd.DataFrame(columns | {"y": (rng.random(rows) < expit(eta)).astype(int)})
        (frame.to_csv if suffix == "csv" else frame.to_excel)(folder / file, index=False)
    variables = {f"x{n}": {"type": "number"} for n in range(10)} | {f"b{n}": {"type": "binary"} for n in range(22)}
    variables |= {name: {"type": "category"} for name in ("group", "region")}
    return _simulated(folder, f"{file}-{focus}", {"file": file}, variables, ["group"] * focus)


def small_study(folder, rows, **analysis):
    """A focus, four controls, 40 courts, and two later stages that only `question_studies` uses."""
    rng = np.random.default_rng(rows)
    cases = pd.DataFrame({"id": range(rows), "court": rng.integers(40, size=rows), "age": rng.integers(18, 70, rows)})
    cases["group"], cases["region"] = rng.choice(["A", "B"], rows), rng.choice(list("vwxyz"), rows)
    cases["prior"], cases["armed"] = (rng.random((2, rows)) < 0.3).astype(int)
    eta = 0.5 * (cases.group == "B") + 0.7 * cases.prior - 0.01 * cases.age + rng.normal(0, 0.4, 40)[cases.court]
    cases["y"], cases["tried"], cases["death"] = (rng.random((3, rows)) < expit(eta.to_numpy())).cumprod(axis=0)
    cases.to_csv(folder / f"small-{rows}.csv", index=False)
    kinds = {"group": "category", "region": "category", "prior": "binary", "armed": "binary", "age": "number"}
    variables, data = {name: {"type": kind} for name, kind in kinds.items()}, {"file": f"small-{rows}.csv", "id": "id"}
    return _simulated(folder, f"small-{rows}-{len(analysis)}", data, variables, ["group"], **analysis)


def question_studies(folder, rows):
    study = yaml.safe_load(small_study(folder, rows).read_text())
    main, stages = study["analyses"]["main"], ["y", "tried", "death"]
    shares = {"variable": "group", "by": "court", "population": {"A": 0.55, "B": 0.45}}
    staged = {name: main | {"outcome": {"column": name, "event": 1}} for name in stages}
    studies = {
        "`shares`, by 40 places": {key: study[key] for key in ("title", "synthetic", "data")} | {"shares": shares},
        "Three `stages`": study | {"analyses": staged, "stages": stages},
        "40 published clusters": study
        | {"analyses": {"main": main | {"cluster": {"column": "court", "publish": True}}}},
    }
    return {name: save_study(folder, f"question-{n}", one) for n, (name, one) in enumerate(studies.items())}


def controls_study(folder, controls):
    rng = np.random.default_rng(controls)
    cases = pd.DataFrame((rng.random((5_000, controls + 1)) < 0.3).astype(int)).add_prefix("b")
    variables, eta = {name: {"type": "binary"} for name in cases}, cases @ np.r_[0.6, rng.normal(0, 0.2, controls)]
    cases.assign(y=(rng.random(5_000) < expit(eta - 1)) * 1).to_csv(folder / f"controls-{controls}.csv", index=False)
    return _simulated(folder, f"controls-{controls}", {"file": f"controls-{controls}.csv"}, variables, ["b0"])


def _simulated(folder, name, data, variables, focus, **analysis):
    analyses = {"main": {"terms": list(variables), "focus": focus} | analysis}
    study = {"title": "Benchmark", "synthetic": True, "data": data, "outcome": {"column": "y", "event": 1}}
    return save_study(folder, name, study | {"variables": variables, "analyses": analyses})


def counts_study(folder, scale):
    rows = [
        (group, flag, y, (20 + 7 * group * y + 5 * flag * y + 3 * flag) * scale)
        for group in (0, 1)
        for flag in (0, 1)
        for y in (0, 1)
    ]
    pd.DataFrame(rows, columns=["group", "flag", "y", "n"]).to_csv(folder / f"counts-{scale}.csv", index=False)
    variables = {"group": {"type": "category"}, "flag": {"type": "binary"}}
    return _simulated(folder, f"counts-{scale}", {"file": f"counts-{scale}.csv", "count": "n"}, variables, ["group"])


def wide_study(folder, levels, focus):
    rng = np.random.default_rng(levels)
    county, flag = rng.integers(levels, size=20_000), rng.integers(2, size=20_000)
    y = rng.random(20_000) < expit(-1 + rng.normal(0, 0.4, levels)[county] + flag / 2)
    pd.DataFrame({"county": county, "flag": flag, "y": y}).to_csv(folder / f"wide-{levels}.csv", index=False)
    variables = {"county": {"type": "category"}, "flag": {"type": "binary"}}
    return _simulated(folder, f"wide-{levels}", {"file": f"wide-{levels}.csv"}, variables, [focus])


def jury_study(folder, groups):
    rng, names = np.random.default_rng(groups), list("abc"[:groups])
    members = rng.multinomial(12, np.array([6, 3, 2][:groups]) / sum([6, 3, 2][:groups]), 500)
    votes = rng.binomial(members, [0.93, 0.8, 0.85][:groups]).sum(axis=1)
    pd.DataFrame(members, columns=names).assign(convicted=votes >= 11).to_csv(
        folder / f"juries-{groups}.csv", index=False
    )
    juries = {
        "file": f"juries-{groups}.csv",
        "groups": names,
        "needed": 11,
        "verdict": {"column": "convicted", "event": 1},
    }
    return save_study(folder, f"juries-{groups}", {"title": "Benchmark", "synthetic": True, "juries": juries})
