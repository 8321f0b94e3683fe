PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup report test bench clean

setup: .venv/.ready

.venv/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[test]'
	printf '#!/bin/sh\nexec "$$(dirname "$$0")/skeptic" quarto "$$@"\n' > $(BIN)/quarto
	chmod +x $(BIN)/quarto
	touch $@

report: setup
	$(BIN)/skeptic render

test: setup
	sh tests/install-browser.sh
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/quarto --version
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# The peers have an environment of their own, so that they cannot change the product's versions.
.venv-bench/.ready: tests/benchmarks/peers.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet --requirement $<
	touch $@

bench: setup .venv-bench/.ready
	$(BIN)/python tests/benchmarks/run.py $(PARTS)

clean:
	rm -rf _site _generated .quarto build dist
