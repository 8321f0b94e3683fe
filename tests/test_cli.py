from functools import partial

import pytest
from support import FLORIDA, ROOT, counted, run, write_study

from analysis.inference.likelihood import find_mode
from analysis.model import model

CASES = counted({"[bold]A[/bold] :smile: \x1b[31m": (3, 4), "=1+1": (1, 4)})


def test_fit_prints_the_first_page_and_on_request_the_tables():
    first_page, result = run("fit", FLORIDA).stdout, run("fit", FLORIDA, "--tables")
    assert result.exit_code == 0 and result.stdout.startswith(first_page)
    assert all(text in result.stdout[len(first_page) :] for text in ("64 of 515", "against each challenge"))
    # Only an E-value, which is a ratio of risks, may be put so.
    assert all("unrecorded" in line for line in result.stdout.splitlines() if "times as likely" in line)
    assert "chance of a conviction" in run("fit", ROOT / "data" / "flowers" / "study.yml").stdout


def test_labels_stay_literal_in_the_terminal(tmp_path):
    output = run("fit", write_study(tmp_path, CASES, main={"focus": ["group"]})).stdout
    assert "[bold]A[/bold] :smile:" in output
    assert "\x1b" not in output


@pytest.mark.parametrize("target", ["cases.csv", "study.yml", "nowhere/results.json", "."])
def test_json_never_replaces_an_input(tmp_path, target):
    study = write_study(tmp_path, CASES)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run("fit", study, "--json", tmp_path / target).exit_code == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_no_convergence_is_status_one_with_no_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(model, "find_mode", partial(find_mode, steps=1))
    result = run("fit", write_study(tmp_path, counted({"A": (970, 1000), "B": (30, 1000)}), main={"focus": "group"}))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "analyses.main: the search for the posterior mode did not converge" in result.stderr
