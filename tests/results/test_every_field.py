"""Each field of the schema, edited in turn in a file from other hardware, must fail `verify`."""

import copy
import enum
import math
import typing
from itertools import product

import pytest
from pydantic import ValidationError
from support import ROOT, counted, write_study

import analysis
from analysis.results.diff import describe_changes
from analysis.results.document import Results
from analysis.results.schema.base import Shape
from analysis.results.schema.document import adapter
from analysis.results.schema.reference import shapes
from analysis.results.verify import compare

# These say where and how a run was made. They excuse small differences, and are not themselves results.
OF_THE_RUN = {("Provenance", name) for name in ("study", "seed", "versions", "platform", "command", "pages")}


def rich_study(folder, seed):
    """Clusters, a curve, an interaction that varies, three groups, and every kind of missing value."""

    def cell(level, age, male, court):
        gap = {"A": 1.2 + 1.5 * male, "B": 0.5, "C": 0, "": 0.5}[level]
        cases = 4 if not level else 24 if (level == "A") == (age in (20, 50)) else 12
        return round(cases / (1 + math.exp(1.8 - gap - (age - 35) ** 2 / 150 - court / 8))), cases

    cells = {key: cell(*key) for key in product(["A", "B", "C", ""], (20, 30, 40, 50), (0, 1), range(9))}
    variables = {"group": "category", "age": "number", "male": "binary", "constant": {"type": "binary", "column": "k"}}
    cells = {(*key, 1): counts for key, counts in (cells | {("A", "", 1, 1): (5, 9), ("B", "", 0, 2): (2, 9)}).items()}
    (folder / "courts.csv").write_text("court,male\n" + "".join(f"{court},1\n" for court in range(9)))
    main = {
        "terms": [*variables, "group:male"],
        "focus": "group",
        "cluster": "court",
        "compare": {"group": [["A", "C"]]},
    }
    return write_study(
        folder,
        counted(cells, ["group", "age", "male", "court", "k"]),
        variables,
        data={"join": [{"file": "courts.csv", "left": "court", "right": "court"}], "keep": {"k": 1}},
        analyses={
            "main": main,
            "plain": {"terms": ["group", "age"], "focus": "group", "safeguards": "overlap"},
            "bent": {"terms": "age", "focus": "age"},
        },
        seed=seed,
        synthetic=True,
    )


def jury_study(folder, seed):
    (folder / "trials.csv").write_bytes((ROOT / "data" / "flowers" / "trials.csv").read_bytes())
    (folder / "study.yml").write_text((ROOT / "data" / "flowers" / "study.yml").read_text() + f"seed: {seed}\n")
    return folder / "study.yml"


@pytest.fixture(scope="module", params=[rich_study, jury_study])
def runs(request, tmp_path_factory):
    return [analysis.fit(request.param(tmp_path_factory.mktemp("run"), seed)) for seed in (1, 2)]


def fields(part, path=()):
    """Each value that is there, with the class and field that hold it, and its path in the plain data."""
    if isinstance(part, Shape):
        for name, value in part:
            if (type(part).__name__, name) not in OF_THE_RUN:
                yield from (
                    found if found[0] else ((type(part), name), *found[1:]) for found in fields(value, (*path, name))
                )
    elif isinstance(part, dict | list | tuple):
        for key, value in part.items() if isinstance(part, dict) else enumerate(part):
            yield from fields(value, (*path, key))
    elif part is not None:
        yield None, path, part


def edits(owner, name, value):
    """Other values that a forger might put there."""
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, enum.Enum):
        return [other.value for other in type(value) if other is not value]
    if isinstance(value, str):
        annotation = owner.model_fields[name].annotation
        choices = [one for part in (annotation, *typing.get_args(annotation)) for one in typing.get_args(part)]
        return [one for one in choices if isinstance(one, str) and one != value] + [value + "x"]
    if owner.__name__ == "Diagnostics" or "error" in name or name == "mcse":
        return [100 * value + 100]
    return [2 * value + 1] if isinstance(value, int) else [value / 3 if value > 0.6 else value + 0.4]


def forged(results, path, value):
    document = results.document | {path[0]: copy.deepcopy(results.document[path[0]])}
    holder = document
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = value
    return Results(adapter().validate_python(document))


def test_honest_results_from_another_run_pass(runs):
    assert compare(*runs).passed, compare(*runs).lines


def test_an_edit_to_any_field_fails_and_shows_in_a_diff(runs):
    claimed, recomputed = runs
    # One value for each place in the schema, by the names along its path.
    places = {
        tuple(step for step in path if isinstance(step, str)): (*held, path, value)
        for held, path, value in reversed(list(fields(claimed.typed)))
    }
    missed, honest = [], describe_changes(claimed, recomputed)
    for owner, name, path, value in places.values():
        for other in edits(owner, name, value)[:1]:
            try:
                edited = forged(claimed, path, other)
            except ValidationError:
                continue
            if compare(edited, recomputed).passed:
                missed.append((path, value, other))
            elif path[0] == "details" and describe_changes(edited, recomputed) == honest and "mcse" not in path:
                missed.append(("diff", path, value, other))
    assert not missed, "\n".join(map(str, missed))
    assert len(places) > 60


def test_the_two_studies_reach_every_part_of_the_schema_that_holds_draws(runs):
    reached = {owner.__name__ for (owner, _), _, _ in fields(runs[0].typed)}
    wanted = {
        shape.__name__ for shape in shapes() if shape.__module__.endswith((".challenges", ".findings", ".guards"))
    }
    only_hold_others = {"Checks", "PriorAnswer", "OmittedAnswer", "RecodingAnswer"}
    assert runs[0].typed.kind == "juries" or wanted - reached - only_hold_others <= {"Departure", "Subsampled"}


@pytest.mark.parametrize("edit", ["insert", "remove", "swap"])
def test_a_finding_inserted_removed_or_with_its_counts_swapped_fails(runs, edit):
    claimed, recomputed = runs
    if claimed.typed.kind == "juries":
        path, found = (
            ("details", "juries", "conclusions", "comparisons"),
            claimed.document["details"]["juries"]["conclusions"]["comparisons"],
        )
        swapped = found[0] | {"higher": found[0]["lower"], "lower": found[0]["higher"]}
    else:
        path, found = ("details", "main", "findings"), claimed.document["details"]["main"]["findings"]
        swapped = found[0] | {
            "raw": found[0]["raw"] | {name: found[0]["raw"][name][::-1] for name in ("events", "cases")}
        }
    edited = forged(claimed, path, {"insert": found * 2, "remove": [], "swap": [swapped]}[edit])
    assert not compare(edited, recomputed).passed
    assert "Details that changed beyond chance: none." not in describe_changes(edited, claimed)
