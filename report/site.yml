# Quarto settings that the bundled report and every user's report share.
website:
  title: SKEPTICREPORTTITLE
  search: {location: sidebar, type: textbox}
  page-navigation: true
  bread-crumbs: false
  sidebar:
    style: docked
    footer: '<p class="pdf-link"><a href="/report.pdf">The whole report as a PDF</a></p>'
lang: en
# Without this, Quarto starts a process for each raw table when it makes the PDF.
html-table-processing: none
shortcodes: [report/theme/shortcodes.lua]
filters:
  - {at: pre-ast, path: report/theme/references.lua}
execute: {echo: false}
format:
  html:
    # The default theme and MathML are the choices that load nothing from outside.
    theme: [default, report/theme/site.scss]
    html-math-method: mathml
    toc: true
    anchor-sections: false
    grid: {sidebar-width: 270px, body-width: 860px, margin-width: 220px}
    include-in-header:
      text: '<link rel="icon" href="data:,">'
