PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN = .venv/bin

.PHONY: run test lint docs

run: .venv/installed
	$(BIN)/dendroseq run --configfile config.yaml

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 3 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/snakemake --lint

# config.yaml and docs/settings.md follow src/dendroseq/settings/keys.py.
docs: .venv/installed
	$(BIN)/python docs/generate.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[test,lint,slurm]"
	touch $@
