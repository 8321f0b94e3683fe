# Follows the README's set-up without make, then fits, renders and verifies, on each system that users have.
name: Install, fit and render

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  use:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      # One command to a step, because PowerShell reports only the status of the last.
      - run: python -m pip install --constraint constraints.txt ".[spss,parquet]"
      - run: skeptic fit data/florida/study.yml --json results.json
      - run: skeptic verify data/florida/study.yml results.json
      - run: skeptic quarto --version
      - run: skeptic render data/florida/study.yml --out "my report"
      - name: Render over the earlier output
        run: skeptic render --out "my report"
      - name: Check that both formats were built
        run: python -c "import pathlib; assert all(pathlib.Path('my report', name).stat().st_size for name in ('index.html', 'report.pdf'))"
