# A bare `quarto render` or `quarto preview` here builds the bundled report, once .venv is active.
project:
  type: website
  output-dir: _site
  render: [index.qmd, report.qmd, brief.qmd, report/*.qmd]
  pre-render: python -m analysis.report.site.hooks before
  post-render: python -m analysis.report.site.hooks after
metadata-files: [report/site.yml, report/chapters.yml]
