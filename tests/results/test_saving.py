import json

import pytest
import yaml
from processes import finished
from support import counted, run, write_study

import analysis

CASES = counted({"A": (30, 60), "B": (12, 60)})


def test_a_study_written_as_json_is_not_replaced_by_its_results(tmp_path):
    study = write_study(tmp_path, CASES)
    study.write_text(text := json.dumps(yaml.safe_load(study.read_text())))
    result = run("fit", study, "--json", study)
    assert (result.exit_code, study.read_text()) == (2, text)
    assert f"{study}: this file exists and holds no results" in result.stderr


@pytest.mark.parametrize("text", ["{title: Flow style}", '{"type": "object"}', "{a},b\n1,2\n", "{{< table x >}}", "[]"])
def test_saving_leaves_any_other_file_alone(florida, tmp_path, text):
    (path := tmp_path / "mine.json").write_text(text)
    with pytest.raises(analysis.InputError, match="left alone"):
        florida.save(path)
    assert path.read_text() == text


def test_earlier_results_are_replaced_through_a_link_and_keep_their_mode(florida, tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    florida.save(real)
    (ordinary := tmp_path / "ordinary").touch()
    assert real.stat().st_mode == ordinary.stat().st_mode
    real.write_text(json.dumps(json.loads(real.read_bytes()), indent=3))
    real.chmod(0o640)
    link.symlink_to(real)
    florida.save(link)
    assert (link.is_symlink(), real.stat().st_mode & 0o777, real.read_text()) == (True, 0o640, florida.to_json())


def test_a_write_that_fails_leaves_the_earlier_results_whole(florida, tmp_path):
    study = write_study(tmp_path, CASES)
    florida.save(path := tmp_path / "results.json")
    done = finished("fit", study, "--json", path, largest_file=1_000)
    assert (done.returncode, path.read_text()) == (2, florida.to_json())
    assert f"{path}: File too large. Make room" in done.stderr
    assert sorted(file.name for file in tmp_path.iterdir()) == ["cases.csv", "results.json", "study.yml"]


def test_results_can_go_to_a_pipe(tmp_path):
    done = finished("fit", write_study(tmp_path, CASES), "--json", "/dev/stderr")
    assert (done.returncode, '"estimates": [' in done.stderr) == (0, True)


def test_a_starter_that_cannot_be_written_does_not_block_the_next_try(tmp_path):
    write_study(tmp_path, CASES)
    out = tmp_path / "new.yml"
    done = finished("init", tmp_path / "cases.csv", "--outcome", "y", "--event", 1, "--out", out, largest_file=100)
    assert (done.returncode, f"{out}: File too large" in done.stderr, out.exists()) == (2, True, False)
