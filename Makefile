PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile

# The versions of Python for which constraints.txt has wheels.
SUPPORTED := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 15))'
IDENTITY := -c 'import sys; print(sys.base_prefix, sys.version)'

# .venv is made afresh if its Python is gone or unsupported, or if PYTHON is given and names another.
FRESH_VENV := $(shell $(BIN)/python $(SUPPORTED) 2>/dev/null || echo yes)
ifneq ($(origin PYTHON),file)
ifneq ($(shell $(PYTHON) $(IDENTITY)),$(shell $(BIN)/python $(IDENTITY) 2>/dev/null))
FRESH_VENV := yes
endif
endif

.PHONY: setup report lint check test calibrate bench clean

setup: .venv/.ready

.PHONY: fresh-venv
fresh-venv:
	@$(PYTHON) $(SUPPORTED) || { echo "$(PYTHON) is not Python 3.11 to 3.15. Name one: make PYTHON=python3.13" >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv

.venv/.ready: pyproject.toml constraints.txt $(if $(FRESH_VENV),fresh-venv)
	$(BIN)/python -m pip --version >/dev/null 2>&1 || $(BIN)/python -m ensurepip
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[test]'
	printf '#!/bin/sh\nexec "$$(dirname "$$0")/skeptic" quarto "$$@"\n' > $(BIN)/quarto
	chmod +x $(BIN)/quarto
	touch $@

report: setup
	$(BIN)/skeptic render

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check: lint
	$(BIN)/quarto --version
	$(PYTEST) -m 'not slow'

test: lint
	$(if $(filter yes,$(INSTALL_BROWSER)),sh tests/install-browser.sh)
	$(BIN)/quarto --version
	$(PYTEST)

calibrate: setup
	cd tests && ../$(BIN)/python -m calibration.run $(KINDS)

# The peers have an environment of their own, so that they cannot change the product's versions.
.venv-bench/.ready: tests/benchmarks/peers.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet --requirement $<
	touch $@

bench: setup .venv-bench/.ready
	$(BIN)/python tests/benchmarks/run.py $(PARTS)

clean:
	rm -rf _site _generated .quarto build dist
