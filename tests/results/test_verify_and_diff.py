import hashlib
import json

import pytest
from support import FLORIDA, SIMULATED_VARIABLES, counted, csv_text, fit, run, simulated, write_study

import analysis
from analysis.fits import methods
from analysis.questions import provenance
from analysis.results.verify import compare

CELLS = {"A": (30, 60), "B": (12, 60)}


def study(folder, cells=CELLS, **keys):
    return write_study(folder, counted(cells), main={"focus": ["group"]}, **keys)


def saved(path, folder, name="results.json"):
    assert run("fit", path, "--json", folder / name).exit_code == 0
    return folder / name


def headline(document):
    return next(one for one in document["estimates"] if (one["quantity"], one["method"]) == ("odds_ratio", "sampled"))


def test_the_same_inputs_give_the_same_strict_json_in_any_folder(tmp_path):
    first, second = (run("fit", study(tmp_path / name), "--json", "-").stdout for name in "ab")
    assert first == second
    assert json.loads(first, parse_constant=pytest.fail)["format"] == 3
    assert str(tmp_path) not in first


def test_honest_results_verify_exactly_even_after_a_comment_is_added(tmp_path):
    path = study(tmp_path)
    results = saved(path, tmp_path)
    path.write_text(path.read_text() + "# a comment\n")
    result = run("verify", path, results)
    assert (result.exit_code, "compared exactly" in result.stdout) == (0, True)


@pytest.mark.parametrize("seed", range(2, 6))
def test_honest_results_from_another_seed_verify(tmp_path, florida, seed):
    (tmp_path / "cases.csv").write_bytes(FLORIDA.with_name("cases.csv").read_bytes())
    (tmp_path / "study.yml").write_text(FLORIDA.read_text() + f"seed: {seed}\n")
    verdict = compare(florida, analysis.fit(tmp_path / "study.yml"))
    assert verdict.passed, verdict.lines
    assert "at worst" in " ".join(verdict.lines)


def test_an_honest_clustered_study_from_another_seed_verifies(tmp_path):
    main = {"focus": ["group"], "cluster": "court"}
    runs = [
        analysis.fit(
            write_study(tmp_path, csv_text(simulated(1, 200, clusters=4)), SIMULATED_VARIABLES, main=main, seed=seed)
        )
        for seed in (1, 2)
    ]
    assert compare(*runs).passed, compare(*runs).lines


@pytest.mark.parametrize("field", ["p_value", "certainty", "imputed", "weakest"])
def test_a_small_edit_to_a_finding_of_the_jackknife_fails_even_from_another_machine(tmp_path, field):
    cells = {
        (level, court, court % 2): (events + court, 200)
        for court in range(6)
        for level, events in [("A", 60), ("B", 45)]
    }
    cases = counted(cells | {("A", 1, ""): (5, 20)}, ["group", "court", "odd"])
    results = fit(tmp_path, cases, {"group": "category", "odd": "binary"}, main={"focus": "group", "cluster": "court"})
    document = json.loads(json.dumps(results.document))
    document["provenance"]["platform"] = "another"
    found = document["details"]["main"]["findings"][0]
    holder, name = {
        "p_value": (found, "p_value"),
        "certainty": (found["checks"]["posterior"], "certainty"),
        "imputed": (found["checks"]["imputed"], "p"),
        "weakest": (found["clusters_left_out"]["weakest"], "lower"),
    }[field]
    holder[name] *= 0.999
    (tmp_path / "edited.json").write_text(json.dumps(document))
    verdict = compare(analysis.load(tmp_path / "edited.json"), results)
    assert not verdict.passed and f".{name}: " in " ".join(verdict.lines)


def test_what_the_provenance_says_besides_the_inputs_is_named_where_it_differs(tmp_path):
    document = json.loads(saved(path := study(tmp_path), tmp_path).read_text())
    document["provenance"] |= {
        "command": "skeptic render other.yml",
        "study": {"file": "study.yml", "sha256": "0" * 64},
    }
    (tmp_path / "results.json").write_text(json.dumps(document))
    output = run("verify", path, tmp_path / "results.json").stdout
    assert all(part in output for part in ("are not verified", "provenance.command: ", "provenance.study.sha256: "))


EDITS = {
    "odds_ratio of group": lambda document: headline(document).update(estimate=headline(document)["estimate"] * 1.1),
    "estimate:": lambda document: headline(document).update(estimate=9.0, mcse={"estimate": 100.0}),
    "(mle)": lambda document: document["estimates"][3].update(estimate=document["estimates"][3]["estimate"] * 1.0001),
    "were removed": lambda document: document["estimates"].pop(),
    "were added": lambda document: document["estimates"].append(headline(document) | {"term": "other"}),
    "a second time": lambda document: document["estimates"].insert(0, headline(document) | {"estimate": 1.0}),
    "main.cases": lambda document: document["analyses"]["main"].update(cases=121),
    "inconclusive": lambda document: document["details"]["main"]["findings"][0].update(verdict="inconclusive"),
}


@pytest.mark.parametrize("elsewhere", [False, True])
@pytest.mark.parametrize("cause", EDITS)
def test_an_edit_fails_and_is_named(tmp_path, cause, elsewhere):
    path = study(tmp_path)
    document = json.loads(saved(path, tmp_path).read_text())
    EDITS[cause](document)
    if elsewhere:
        document["provenance"]["platform"] = "another"
    (tmp_path / "results.json").write_text(json.dumps(document))
    result = run("verify", path, tmp_path / "results.json")
    assert result.exit_code == 1
    assert cause in result.stdout


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"cells": CELLS | {"B": (13, 60)}}, "data file cases.csv"),
        ({"priors": {"exploratory": 2.01}}, "study file, priors"),
    ],
)
def test_changed_inputs_fail_and_are_named(tmp_path, change, cause):
    results = saved(study(tmp_path), tmp_path)
    result = run("verify", study(tmp_path, **change), results)
    assert (result.exit_code, cause in result.stdout) == (1, True)


def test_diff_tells_chance_from_change(tmp_path):
    first = saved(study(tmp_path), tmp_path, "first.json")
    reseeded = run("diff", first, saved(study(tmp_path, seed=2), tmp_path)).stdout
    assert all(
        line in reseeded for line in ("seed: 1 → 2", "Monte Carlo error: none.", "Conclusions that changed: none.")
    )
    changed = run("diff", first, saved(study(tmp_path, CELLS | {"B": (28, 60)}), tmp_path)).stdout
    assert all(
        line in changed
        for line in ("data file cases.csv", "main.events: 42 → 58", "higher (clear) → no difference established")
    )
    assert "Monte Carlo error: none." not in changed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "not a results file"),
        ('{"format": 4}', "Upgrade"),
        ('{"format": NaN}', "strict"),
    ],
)
def test_a_file_that_is_not_results_is_the_users_error(tmp_path, text, message):
    (tmp_path / "bad.json").write_text(text)
    result = run("diff", tmp_path / "bad.json", tmp_path / "bad.json")
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_line_endings_alone_do_not_fail_and_are_named(tmp_path):
    results = saved(path := study(tmp_path), tmp_path)
    (tmp_path / "cases.csv").write_bytes(counted(CELLS).replace("\n", "\r\n").encode())
    result = run("verify", path, results)
    assert (result.exit_code, "cases.csv differs from the original in its line endings alone" in result.stdout) == (
        0,
        True,
    )


def test_two_machines_with_no_blas_identified_are_not_taken_for_one(tmp_path, monkeypatch):
    monkeypatch.setattr(provenance, "blas_kernels", list)
    path = study(tmp_path)
    document = analysis.fit(study(tmp_path / "other", seed=2)).document
    (tmp_path / "results.json").write_text(json.dumps(document | {"provenance": document["provenance"] | {"seed": 1}}))
    result = run("verify", path, tmp_path / "results.json")
    assert (result.exit_code, "cannot be identified" in result.stdout) == (0, True)


def test_statsmodels_agrees_and_would_catch_a_fault_that_both_runs_share(tmp_path, monkeypatch):
    results = saved(FLORIDA, tmp_path)
    assert "statsmodels, agrees with the maximum likelihood odds ratios (5)" in run("verify", FLORIDA, results).stdout
    wald = methods.wald
    monkeypatch.setattr(methods, "wald", lambda kind, working, *rest: wald(kind, 1.01 * working, *rest))
    result = run("verify", FLORIDA, saved(FLORIDA, tmp_path))
    assert (result.exit_code, "An independent library disagrees" in result.stdout) == (1, True)


def test_diff_names_conclusions_besides_the_verdict(tmp_path):
    variables = {"group": "category", "z": "binary"}

    def results(name, small):
        cells = {
            ("A", 0): (40, 400),
            ("B", 0): (small // 25, small),
            ("A", 1): (small * 7 // 10, small),
            ("B", 1): (200, 400),
        }
        return saved(
            write_study(tmp_path, counted(cells, variables), variables, main={"focus": ["group"]}), tmp_path, name
        )

    changed = run("diff", results("before.json", 400), results("after.json", 50)).stdout
    assert "raw gap: runs the same way → runs the other way" in changed
    assert "other models that agree: 1 of 1 → 0 of 1" in changed


def test_pages_are_in_the_provenance_but_verify_needs_neither_them_nor_trust(tmp_path):
    files = {
        "own.qmd": "---\nbibliography: a.bib\n---\n{{< include _b.qmd >}}\n",
        "_b.qmd": "![A dot](c.svg)\n",
        "c.svg": "<svg/>",
        "a.bib": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    results = analysis.fit(path := study(tmp_path, pages="own.qmd"), trust=True)
    hashes = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()}
    assert {one.file: one.sha256 for one in results.typed.provenance.pages} == hashes
    results.save(tmp_path / "results.json")
    for name in files:
        (tmp_path / name).unlink()
    assert run("verify", path, tmp_path / "results.json").exit_code == 0
