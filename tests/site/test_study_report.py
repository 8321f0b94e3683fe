"""One user's study, full of awkward text and planted markers, rendered and then examined."""

import csv
import html
import re
import shutil

import numpy as np
import openpyxl
import pytest
import sites
from pypdf import PdfReader
from support import csv_text, details, record, run, write_study

import analysis
from analysis.report.exhibits import numbers
from analysis.results.schema.estimates import Estimate

LABELS = [
    "<18",
    "[6-7)",
    "65+*",
    "$5 and $6",
    "a|b",
    "@x",
    "#set",
    "- b",
    "<b>x</b>",
    "{{< env HOME >}}",
    "=1+1",
    "two\nlines",
]
LONG = [f"Level {n} " + "with a label that runs on and on for sixty characters"[:52] for n in range(9)]
TITLE = 'A "made-up" <i>study</i> -- {{< env HOME >}} \\ `x` *y* & @z'
PAGE = """\
---
title: In my own words
bibliography: sources.bib
---

The odds ratio is {{< estimate main odds_ratio group "$5 and $6" vs "<b>x</b>" >}} by @weiss, with the interval
{{< interval main odds_ratio group "$5 and $6" vs "<b>x</b>" >}}, in {{< text main-cases >}} cases.
See @tbl-main-rates, @fig-own and @sec-methods.

{{< table main-rates >}}

{{< figure main-odds-ratios >}}

![A dot](dot.svg){#fig-own fig-alt="A dot"}

{{< include _more.qmd >}}
"""


def write_inputs(folder):
    rng, size = np.random.default_rng(0), 900
    group = rng.choice(["$5 and $6", "<b>x</b>"], size)
    columns = {
        "person": [f"MARKERID{n}" for n in range(size)],
        "MARKERCOLUMN": ["MARKERVALUE"] * size,
        "court": [f"MARKERCOURT{n}" for n in rng.integers(2, size=size)],
        "group": group,
        "odd": rng.choice(LABELS, size),
        "long": rng.choice(LONG, size),
        "many": rng.integers(200, size=size),
        "income": np.r_[7654321.125, rng.integers(10, 90, size - 1)],
        "y": (rng.random(size) < np.where(group == "<b>x</b>", 0.2, 0.5)).astype(int),
    }
    variables = {
        "group": {"type": "category", "label": "{{< env HOME >}} *g*"},
        "odd": {"type": "category", "label": "=SUM(A1)"},
        "long": "category",
        "many": "category",
        "income": {"type": "number", "per": 10**6},
    }
    analyses = {
        "main": {"terms": ["group", "odd", "long", "income"], "focus": ["group"]},
        "wide <one>": {"terms": ["many"]},
        "courts": {"terms": ["group"], "cluster": "court"},
    }
    study = write_study(
        folder,
        csv_text([list(columns), *zip(*columns.values(), strict=True)]),
        variables,
        analyses=analyses,
        title=TITLE,
        author="#let *A*",
        synthetic=True,
        paper="a4",
        pages=["words.qmd"],
    )
    (folder / "words.qmd").write_text(PAGE)
    (folder / "_more.qmd").write_text("An included sentence.\n")
    (folder / "sources.bib").write_text(
        "@article{weiss, author={Weiss, Robert}, title={Skeptical priors}, year={1999}}\n"
    )
    (folder / "dot.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"><circle cx="10" cy="10" r="5"/></svg>'
    )
    return study


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("MARKERFOLDER")
    return analysis.render(write_inputs(folder), out=folder / "site", trust=True)


def test_labels_are_literal_everywhere(site):
    shown = [label.replace("\n", " ") for label in LABELS]
    page, pdf = (
        sites.plain((site / "analysis-main.html").read_text("utf-8")),
        sites.squeezed("".join(sites.pdf_pages(site))),
    )
    figure = html.unescape((site / "figures" / "main-odds-ratios.svg").read_text("utf-8"))
    with (site / "tables" / "main-pairs-odd.csv").open(encoding="utf-8-sig") as file:
        first_column = [row[0] for row in csv.reader(file)]
    cells = [cell for sheet in openpyxl.load_workbook(site / "tables.xlsx") for row in sheet for cell in row]
    for label in shown:
        assert label in page
        assert sites.squeezed(label) in pdf
        assert ("'" if label[0] in "=-@" else "") + label in first_column
        assert any(cell.value == label and cell.data_type == "s" for cell in cells)
    assert "$5 and $6" in figure
    assert not any(cell.data_type == "f" for cell in cells)
    assert TITLE in html.unescape(re.search("<title>(.*?)</title>", (site / "index.html").read_text("utf-8"))[1])
    assert sites.squeezed(TITLE) in pdf


def test_nothing_private_is_published(site):
    published = sites.everything_published(site)
    assert "with a label that runs on" in published
    for marker in ("MARKER", "7654321", "7,654,321", str(site.home()) + "/", "/tmp/"):
        assert marker not in published


def test_everything_says_that_it_is_simulated(site):
    assert all(
        "simulated" in path.read_text("utf-8").lower()
        for kind in ("tables", "figures", "images")
        for path in (site / kind).iterdir()
        if path.suffix != ".png"
    )
    assert all("SIMULATED CASES" in page for page in sites.pdf_pages(site))
    assert all("simulated" in sheet["A1"].value.lower() for sheet in openpyxl.load_workbook(site / "tables.xlsx"))


def test_the_pdf_holds_every_tables_numbers_and_repeats_headers(site):
    assert sites.assert_pdf_holds_every_table(site) > 30
    # In a table, unlike a figure, cells follow the label.
    continued = [page for page in sites.pdf_pages(site) if len(re.findall(r"many: \d+ against \d+ \S", page)) > 20]
    assert len(continued) >= 3
    assert all(re.search(r"(Term|Comparison)\(simulated\)", sites.squeezed(page)) for page in continued)


def test_the_pdf_is_fit_to_file(site):
    pdf = PdfReader(site / "report.pdf")
    assert (pdf.metadata.title, round(pdf.pages[0].mediabox.width)) == (TITLE, 595)
    assert "/StructTreeRoot" in pdf.trailer["/Root"]
    assert any("Findings" in item.title for item in pdf.outline if not isinstance(item, list))
    assert any("Contents" in page[:30] for page in sites.pdf_pages(site))
    assert all(text.rstrip().endswith(str(number)) for number, text in enumerate(sites.pdf_pages(site)[1:], 2))
    fonts = [font.get_object() for page in pdf.pages for font in page["/Resources"]["/Font"].values()]
    descriptors = [font["/DescendantFonts"][0].get_object()["/FontDescriptor"] for font in fonts]
    assert all(any(key.startswith("/FontFile") for key in descriptor) for descriptor in descriptors)


def test_every_table_is_listed_and_can_be_downloaded_with_numbers_as_numbers(site):
    labels = {label.rstrip(".") for label in sites.html_tables(site)}
    book = openpyxl.load_workbook(site / "tables.xlsx")
    assert set(book.sheetnames) == labels | {"Contents"}
    assert len(labels) == (site / "tables.html").read_text("utf-8").count('href="tables/')
    sheet = next(sheet for sheet in book if "Adjusted rates of" in sheet["A1"].value)
    row = dict(zip((cell.value for cell in sheet[3]), (cell.value for cell in sheet[4]), strict=True))
    results = analysis.load(site / "results.json")
    assert row["Cases"] == details(results)["terms"][1]["cells"][0]["cases"]
    assert row["Adjusted rate (%)"] == pytest.approx(
        100 * record(results, "adjusted_rate", "guarded", group="$5 and $6")["estimate"], abs=0.05
    )


def test_the_authors_page_quotes_and_places(site):
    odds = Estimate(**record(analysis.load(site / "results.json"), "odds_ratio", "guarded", "main", group="$5 and $6"))
    sentence = sites.squeezed(
        f"is {numbers.estimate(odds)} by Weiss (1999), with the interval {numbers.interval(odds)}, in 900 cases."
    )
    for text in (sites.plain((site / "words.html").read_text("utf-8")), "".join(sites.pdf_pages(site))):
        assert sentence in sites.squeezed(text)
        assert "SeeTableB.1,Figure1andAppendixF." in sites.squeezed(text)
        assert "An included sentence." in text


def test_no_link_is_broken(site):
    sites.assert_no_broken_link(site)


def test_in_a_browser(site):
    sites.assert_good_in_a_browser(site, "cluster")


def test_another_folder_gives_the_same_bytes(site, tmp_path):
    again = analysis.render(write_inputs(tmp_path / "elsewhere"), out=tmp_path / "out", trust=True)
    first, second = sites.files_of(site), sites.files_of(again)
    assert [name for name in first | second if first.get(name) != second.get(name)] == []


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        (
            "\n\n{{< table main-rtes >}}",
            2,
            "words.qmd, line 3: there is no table 'main-rtes'. Did you mean 'main-rates'?",
        ),
        ("{{< estimate mian odds_ratio income >}}", 2, "Did you mean 'main'?"),
        ("{{< estimate main odds_ratio incme >}}", 2, "Did you mean 'odds_ratio income'?"),
        ("{{< sd main odds_ratio income >}}", 2, "has no `sd`"),
        ("---\nbibliography:\n---\n", 2, "must name a file"),
        ("See @tbl-nothing.", 2, "@tbl-nothing refers to nothing"),
        ("See @eq-nothing.", 2, "eq-nothing"),
        ("{{< tabel main-rates >}}", 2, "tabel"),
        ("The [cases](cases.csv).", 2, "cases.csv"),
        ("```{=typst}\n#undefined()\n```", 1, "Quarto failed"),
        ("A label \U00011f04\U0010fffd.", 2, "No installed font can print"),
    ],
)
def test_a_failed_render_leaves_the_earlier_output_whole(site, tmp_path, text, status, message):
    out = shutil.copytree(site, tmp_path / "out")
    study = write_study(
        tmp_path,
        "group,income,y\nA,1,1\nA,2,0\nB,3,0\nB,1,1\n",
        {"group": "category", "income": "number"},
        main={"focus": ["group"]},
        pages="words.qmd",
    )
    (tmp_path / "words.qmd").write_text(text, "utf-8")
    result = run("render", study, "--out", out, "--trust")
    assert (result.exit_code, message in result.stderr) == (status, True), result.stderr
    assert sites.files_of(out) == sites.files_of(site)
