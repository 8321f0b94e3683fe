"""The report's length, its brief, Word, and exhibits taken out alone."""

import csv
import json
import re
import zipfile
from xml.etree import ElementTree

import openpyxl
import pytest
import sites
from PIL import Image
from pypdf import PdfReader
from support import counted, run, shared, write_study

import analysis

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
AWKWARD = 'A & <b> "x" {{< env HOME >}}'
FILING = {
    "court": "In the Made-up Court",
    "caption": "One v. <Other>",
    "number": "12-345",
    "declarant": "The Declarant",
    "qualifications": ["I have a degree.", "I have another."],
    "compensation": "I am paid by the hour.",
}


def small_study(folder, **keys):
    return write_study(
        folder,
        counted({AWKWARD: (9, 9), "B": (3, 20)}),
        {"group": {"type": "category", "describe": "{} jurors"}},
        main={"focus": "group"},
        outcome={"column": "y", "event": 1, "label": "struck"},
        unit="juror",
        source="A made-up source",
        **keys,
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    formats = [word for to in ("docx", "html", "pdf") for word in ("--to", to)]
    assert run("render", small_study(folder, filing=FILING), "--out", folder / "site", *formats).exit_code == 0
    return folder / "site"


def pages_of(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def word_body(path):
    with zipfile.ZipFile(path) as archive:
        return ElementTree.fromstring(archive.read("word/document.xml"))


def text_of(element):
    return "".join(node.text or "" for node in element.iter(f"{W}t"))


def pages_before_the_appendices(site):
    return next(number for number, page in enumerate(sites.pdf_pages(site)) if page.startswith("Contents"))


def test_a_two_by_two_table_has_its_finding_first_and_a_body_of_three_pages_at_most(site):
    first = sites.squeezed(sites.pdf_pages(site)[0])
    assert all(sites.squeezed(text) in first for text in ("more often than B jurors", "All 29 jurors", "be chance?"))
    assert pages_before_the_appendices(site) <= 3


def test_mississippi_has_a_body_of_eight_pages_at_most_and_a_brief_of_two(tmp_path):
    out = analysis.render(shared("mississippi") / "study.yml", tmp_path / "out", to="pdf")
    assert pages_before_the_appendices(out) <= 8
    first, _ = pages_of(out / "brief.pdf")
    for page in (first, " ".join(sites.pdf_pages(out)[0].split())):
        assert all(text in page for text in ("2,847 (55.5%)", "137 whole trials", "2,510 where", "why any decision"))


def test_a_declaration_numbers_its_paragraphs_and_says_nothing_for_the_declarant(site):
    pages = pages_of(site / "brief.pdf")
    text = " ".join(pages)
    assert len(pages) <= 2
    assert text.startswith("In the Made-up Court One v. <Other> No. 12-345 Declaration of The Declarant 1. I have a")
    assert re.search(r"3\. I am paid by the hour\. 4\. .* 10\. .* Dated: The Declarant", text)
    for whole in (text, text_of(word_body(site / "brief.docx"))):
        ours = re.sub(r"I (have a degree|have another|am paid)", "", whole)
        assert not re.search(r"\bI\b|\bmy\b|perjury|sworn|swear|opinion|/s/", ours)


def test_the_declarants_own_opinion_and_oath_come_last(tmp_path):
    study = small_study(tmp_path, filing=FILING | {"opinions": "It is so.", "oath": "My own oath."})
    text = " ".join(pages_of(analysis.render(study, tmp_path / "out", to="pdf") / "brief.pdf"))
    assert re.search(r"11\. It is so\. My own oath\. Dated:", text)


def test_word_has_real_tables_with_the_sites_cells_under_styled_captions(site):
    body, found = word_body(site / "report.docx"), {}
    for element in body.iter():
        style = element.find(f"{W}pPr/{W}pStyle")
        if style is not None and style.get(f"{W}val") == "TableCaption":
            rows = found.setdefault(re.match(r"Table \w+\.\d+\.", text_of(element))[0], {})
        elif element.tag == f"{W}tbl":
            assert element.find(f"{W}tr/{W}trPr/{W}tblHeader") is not None
            lines = [[sites.squeezed(text_of(cell)) for cell in row.iter(f"{W}tc")] for row in element.iter(f"{W}tr")]
            for index, cells in enumerate(cells for cells in lines[1:] if cells[1:]):
                rows.setdefault(index, []).extend(cells[1:])
    assert {label: list(rows.values()) for label, rows in found.items()} == sites.html_tables(site)
    assert f"{AWKWARD} jurors were struck more often" in text_of(body)
    assert len(list(body.iter(f"{W}drawing"))) == len(list((site / "figures").glob("*.png")))
    bookmarks = {mark.get(f"{W}name") for mark in body.iter(f"{W}bookmarkStart")}
    links = {link.get(f"{W}anchor") for link in body.iter(f"{W}hyperlink")}
    assert len(links) > 3 and links <= bookmarks


def test_word_files_have_the_same_bytes_each_time(site, tmp_path):
    again = analysis.render(site / "results.json", tmp_path / "out", to="docx")
    assert all((again / name).read_bytes() == (site / name).read_bytes() for name in ("report.docx", "brief.docx"))


def test_a_csv_is_a_rectangle_that_says_what_it_is_and_keeps_its_marks(site):
    for path in (site / "tables").iterdir():
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        assert len(set(header)) == len(header) and {len(row) for row in rows} == {len(header)}, path
        for row in (dict(zip(header, row, strict=True)) for row in rows):
            assert (row["Outcome"], row["Source"], bool(row["Table"])) == ("struck", "A made-up source", True)
    with (site / "tables" / "main-rates.csv").open(encoding="utf-8-sig") as file:
        marked, plain = csv.DictReader(file)
    assert (marked["Level"], plain["Level (mark)"]) == (AWKWARD, "")
    assert "the estimate depends on the prior" in marked["Level (mark)"]
    assert "Finding (verdict)" in (site / "tables" / "summary.csv").read_text("utf-8")
    sheets = openpyxl.load_workbook(site / "tables.xlsx").worksheets[1:]
    assert {sheet["A2"].value for sheet in sheets} == {"Outcome: struck. Source: A made-up source."}


def test_a_figure_downloads_with_its_title_and_source(site):
    alone, shown = ((site / folder / "lead.svg").read_text("utf-8") for folder in ("figures", "images"))
    assert "Outcome: struck. Source: A made-up source." in alone and "Source:" not in shown
    assert re.search(r"<text[^>]*>How often jurors were struck", alone)
    assert Image.open(site / "figures" / "lead.png").width > 1_200
    assert all(f'href="figures/lead.{kind}"' in (site / "index.html").read_text("utf-8") for kind in ("svg", "png"))


def test_search_names_a_table_and_runs_no_cells_together(site):
    entries = json.loads((site / "search.json").read_bytes())
    (rates,) = (entry for entry in entries if entry["href"].endswith("#tbl-main-rates"))
    assert rates["section"].startswith("Table B.1. Adjusted rates")
    assert "66.4" in (site / "analysis-main.html").read_text("utf-8")
    assert not any("66.4" in entry["text"] or "<b>" in entry["text"] for entry in entries)


def test_a_table_that_says_nothing_is_left_out_unless_a_page_cites_it(site, tmp_path):
    assert 'id="caption-tbl-main-specifications"' not in (site / "challenges-main.html").read_text("utf-8")
    assert (site / "tables" / "main-specifications.csv").exists()
    study = small_study(tmp_path, pages="mine.qmd")
    (tmp_path / "mine.qmd").write_text("See @tbl-main-specifications and @tbl-files.\n\n{{< table main-flow >}}\n")
    out = analysis.render(study, tmp_path / "out", to="html", trust=True)
    assert 'id="caption-tbl-main-specifications"' in (out / "challenges-main.html").read_text("utf-8")
    sites.assert_no_broken_link(out)


def test_on_a_phone_on_a_laptop_and_by_keyboard(site):
    with sites.chromium() as browser:
        tab = browser.new_page(viewport={"width": 390, "height": 800})
        tab.goto((site / "index.html").as_uri())
        assert tab.evaluate("document.images[0].currentSrc").endswith("lead-narrow.svg")
        tab.keyboard.press("Tab")
        assert tab.evaluate("document.querySelector(document.activeElement.hash).tagName") == "MAIN"
        tab.goto((site / "analysis-main.html").as_uri())
        label = tab.locator("#tbl-main-rates th[scope=row]").first
        before = label.bounding_box()["x"]
        assert tab.locator("#tbl-main-rates .exhibit-scroll").evaluate("box => (box.scrollLeft = 99, box.scrollLeft)")
        assert label.bounding_box()["x"] == before
        cut_off = "[...document.querySelectorAll('table')].filter(t => t.getBoundingClientRect().right > innerWidth)"
        for width, media in [(1_280, "screen"), (720, "print")]:
            tab.set_viewport_size({"width": width, "height": 800})
            tab.emulate_media(media=media)
            for page in site.glob("*.html"):
                tab.goto(page.as_uri())
                assert tab.evaluate(f"{cut_off}.length") == 0, (page.name, media)
