# Quarto settings for the PDF of every report.
shift-heading-level-by: 0
citeproc: true
font-paths: [/_generated/fonts]
template-partials: [report/theme/typst-show.typ, report/theme/page.typ]
