PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench

demo: .venv/installed
	$(BIN)/sorts play mining
	$(BIN)/sorts play tanks
	$(BIN)/sorts play full

test: .venv/installed-dev
	$(BIN)/pytest -q -n 2

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python -m sorts.middleware.schema.reference > docs/reference.md

bench: .venv/installed-dev
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[bench,smax]"
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

# The engine is compiled at install, so a change to it installs again.
SOURCES := setup.cfg setup.py pyproject.toml $(wildcard sorts/engine/*.py)

.venv/installed: $(SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e .
	touch $@

.venv/installed-dev: $(SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[dev,soar,experta,cluster,env,microrts]"
	touch $@ .venv/installed
