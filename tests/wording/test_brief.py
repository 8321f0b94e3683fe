"""The brief and the declaration, from results made by hand."""

import re

import pytest
from by_hand import OPPOSITE, both_ways, expected, page, shares_page

FILING = {"court": "Superior Court\nElm County", "caption": "State\nv.\nRoe", "declarant": "Ada Birch"}
OWN_WORDS = {
    "qualifications": ["I teach statistics.", "I have a doctorate."],
    "compensation": ["I am paid by the hour."],
    "testimony": ["I have not testified before.", " "],
    "opinions": ["I think the gap is real.", "I know of no other cause."],
    "oath": "I declare that this is true.",
}
PARTS = ("declaration1", "declaration2", "declaration3", "signature")
CHECKING = (
    "The full report gives every table and method. Anyone with the study file and the records can recompute each "
    "figure."
)


def declaration(found):
    return [paragraph for part in PARTS for paragraph in found.paragraphs(part)]


@pytest.mark.parametrize(
    ("case", "records"),
    [
        ({}, "jurors.csv."),
        ({"files": ["a.csv", "b.csv", "c.csv"]}, "a.csv, b.csv and c.csv."),
        ({"source": "The clerk of court"}, "jurors.csv. Their source is given as: The clerk of court."),
        ({"source": "The clerk of court."}, "jurors.csv. Their source is given as: The clerk of court."),
    ],
)
def test_the_materials(case, records):
    assert page(**case).text("materials") == f"The study is “Strikes in Elm County”. Its records are in {records}"


def test_the_brief_says_when_it_gives_only_some_digests():
    assert page(files=["a.csv", "b.csv", "c.csv", "d.csv"]).text("checking").endswith("the digests of all 4 files.")
    assert "digests" not in page(files=["a.csv", "b.csv", "c.csv"]).text("checking")


def test_each_digest_stands_beside_its_own_file():
    assert page(files=["a.csv", "b.csv"]).text("checking") == (
        f"{CHECKING} The SHA-256 digest of a.csv begins {'a1' * 8}. The SHA-256 digest of b.csv begins {'a2' * 8}."
    )


@pytest.mark.parametrize(
    ("make", "method"),
    [
        (page, "The rates come from a logistic regression, which compares jurors that are alike"),
        (shares_page, "Each group's count is compared with what a random draw from the population would give"),
    ],
)
def test_the_method_is_that_of_the_kind_of_study(make, method):
    words = make().text("method")
    assert words.startswith(method)
    assert re.search(r"clear .*at the 1% level, and modest at the 5% level\.$", words)


def test_there_is_no_declaration_without_a_filing():
    found = page()
    assert (found.paragraphs("caption"), declaration(found)) == ([], [])


@pytest.mark.parametrize(
    ("number", "lines"), [(None, []), ("24-cr-101", ["No. 24-cr-101"]), ("Case 101", ["Case 101"])]
)
def test_the_caption(number, lines):
    found = page(filing=FILING | {"number": number})
    assert found.paragraphs("caption") == [
        "Superior Court",
        "Elm County",
        "State",
        "v.",
        "Roe",
        *lines,
        "Declaration of Ada Birch",
    ]


@both_ways
def test_a_declaration_leaves_out_nothing_that_tells_against_its_finding(mirrored):
    found = page(
        mirrored,
        filing=FILING | OWN_WORDS,
        synthetic=True,
        missing_code=True,
        waived=["exact_test"],
        others={"second": OPPOSITE},
    )
    openings = [
        "I teach statistics.",
        "I have a doctorate.",
        "I am paid by the hour.",
        "I have not testified before.",
        "These cases are simulated. They describe no real people",
        "The study is “Strikes in Elm County”.",
        "Simulated cases. Tall jurors were struck [more|less] often than Short jurors.",
        "Of [200|500] Tall jurors, [80|50] were struck",
        "All 700 jurors in the file are counted. Only age was allowed for.",
        "A missing code? The value “99” of “height” (7 jurors) is treated as real",
        "Safeguards waived. The study turns off this safeguard against a false finding: the exact test.",
        "Another analysis, “second”, of 700 jurors, allows for age. Tall jurors were struck [less|more] often",
        "The rates come from a logistic regression",
        "These figures show how outcomes and characteristics went together.",
        CHECKING,
        "I think the gap is real.",
        "I know of no other cause.",
        "I declare that this is true.",
        "Dated Ada Birch",
    ]
    openings, paragraphs = [expected(one, mirrored) for one in openings], declaration(found)
    assert [one[: len(opening)] for one, opening in zip(paragraphs, openings, strict=True)] == openings
    assert [style for part in PARTS for style in found.styles(part)] == ["numbered"] * 17 + ["plain", "signature"]
    assert found.paragraphs("signature") == openings[-3:]
    assert "list it under" not in " ".join(paragraphs)


@pytest.mark.parametrize("make", [page, shares_page])
def test_no_opinion_or_oath_is_put_in_the_declarants_mouth(make):
    found = make(filing=FILING)
    assert declaration(found)[:3] == [found.text(name) for name in ("materials", "headline", "lead")]
    assert found.paragraphs("signature") == [found.text("checking"), "Dated Ada Birch"]
    assert not re.search(r"\b(I|my|we|our|opinion|perjury)\b", " ".join(declaration(found)), re.IGNORECASE)
