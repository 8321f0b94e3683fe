"""Whatever is done to a file or a study, it is read or refused: nothing else is raised."""

import os
import random
import re
import zipfile

import pytest
from support import cases_of
from writers import WRITERS, zipped

from analysis import InputError
from analysis.cases.clean.selection import select_all
from analysis.cases.clean.source import load_source
from analysis.study.loader import load_study

# For a long search: SKEPTIC_FUZZ=5000 pytest tests/cases/test_damage.py
ROUNDS = int(os.environ.get("SKEPTIC_FUZZ", "40"))
ROWS = [["id", "group", "size", "y"], *([f"c{n}", "AñB"[n % 3], n * 1.5, n % 2] for n in range(12))]


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at = rng.randrange(len(content) or 1)
        patch = rng.choice([b"\0", b"\xff", b"9", b'"', b"\n", b",", rng.randbytes(1), rng.randbytes(4)])
        content[at : at + rng.choice([len(patch)] * 6 + [0, 30, 10**6])] = patch
    return bytes(content)


@pytest.mark.parametrize("ending", sorted(WRITERS.keys() - {"pq", "xlsm"}))
def test_a_damaged_file_is_read_or_refused(tmp_path, ending):
    rng, path, refusals = random.Random(ending), tmp_path / f"c.{ending}", 0
    WRITERS[ending](path, ROWS)
    whole, members = path.read_bytes(), {}
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
    for turn in range(ROUNDS):
        path.write_bytes(damaged(whole, rng))
        if members and turn % 4:  # past the archive's checksums
            name = rng.choice(sorted(members))
            zipped(path, members | {name: damaged(members[name], rng)})
        try:
            cases = cases_of(tmp_path, None, {"group": "category", "size": "number"}, file=path.name)
        except InputError as error:
            assert path.name in str(error) or "study.yml" in str(error)
            refusals += 1
        else:
            assert len(cases.events) == cases.flow[-1].rows > 0
    assert refusals


def test_a_workbook_that_claims_a_vast_size_does_not_end_the_process(tmp_path):
    WRITERS["xls"](tmp_path / "c.xls", ROWS)
    content = bytearray((tmp_path / "c.xls").read_bytes())
    last_text_cell = content.rindex(b"\xfd\x00\x0a\x00")
    content[last_text_cell + 4 : last_text_cell + 8] = b"\xff" * 4  # its row and its column
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        cases_of(tmp_path, bytes(content), file="c.xls")


STUDY = """\
title: A made-up study
data:
  file: [a.csv, b.csv]
  join: [{file: j.csv, left: court, right: court}]
  missing: [Unknown]
  dates: dmy
  id: id
  take: [{highest: bond}, first]
  keep: {filed: {from: 2019-01-01}, race: {not: [Asian]}}
  derive:
    size: {log: bond, base: 10}
    age: {years: [born, filed]}
    both: {combine: [race, region]}
    armed: {any: {gun: {not: {blank: true}}, bond: {above: 300}}}
    group: {first: [{when: {gun: Y, race: White}, value: X}, {column: race}]}
outcome: {column: y, event: 1, non_event: {not: 1}}
priors: {mine: 3}
variables:
  group: {type: category, levels: {B: Black, Rest: {not: Black}}, prior: mine}
  size: {type: number, per: 2}
  age: {type: category, breaks: [25]}
  gun: {type: binary, is: Y, is_not: {blank: true}}
analyses:
  main:
    terms: [group, size, age, gun, "group:gun"]
    focus: [group]
    compare: {group: [[B, Rest]]}
    keep: {armed: [yes, no]}
    cluster: both
"""
CASES = "id,court,race,gun,bond,born,filed,y\n" + "".join(
    f"{n // 2},{n % 3},{['Black', 'White', 'Asian'][n % 3]},{'Y' * (n % 2)},{50 * n + 1},"
    f"1/2/199{n % 9},3/4/2020,{n % 4}\n"
    for n in range(16)
)
ODD = [
    "",
    "[]",
    "{}",
    "[[]]",
    "null",
    "0",
    "-1",
    "1e999",
    "*a",
    "&a x",
    "<<",
    "!!set {a}",
    "? [a]",
    '"\\0"',
    '"\\ud800"',
]
ODD += [
    "{blank: true}",
    "{above: 0}",
    "{from: 0001-01-01}",
    "{not: {to: 3}}",
    "31/12/9999",
    "#REF!",
    "NA",
    "٣",
    "²",
    "\x85",
]


def reworded(text, rng):
    pieces = re.split(r"(\{[^{}]*\}|\[[^\[\]]*\]|[\w./-]+)" if rng.random() < 0.4 else r"([\w./-]+)", text)
    for _ in range(rng.choice([1, 1, 2])):
        pieces[rng.randrange(1, len(pieces), 2)] = rng.choice(rng.choice([ODD, pieces[1::2]]))
    return "".join(pieces)


def test_a_garbled_study_or_cell_is_read_or_refused(tmp_path):
    files = {"study.yml": STUDY, "a.csv": CASES, "b.csv": CASES.replace("\n", "\n9")[:-1]}
    files["j.csv"] = "court,region\n0,North\n1,South\n"
    rng, read = random.Random(0), 0
    for _ in range(10 * ROUNDS):
        changed = rng.choice(["study.yml", "study.yml", "a.csv", "j.csv"])
        for name, text in files.items():
            (tmp_path / name).write_text(reworded(text, rng) if name == changed else text, "utf-8")
        try:
            selected = select_all(load_source(load_study(tmp_path / "study.yml")))
        except InputError as error:
            assert "study.yml" in str(error) or ".csv" in str(error)
        else:
            assert all(cases.counts.sum() == cases.flow[-1].cases > 0 for cases in selected.values())
            read += 1
    assert 0 < read < 10 * ROUNDS
