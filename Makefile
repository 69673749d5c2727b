PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-unit lint docs

demo: .venv/installed
	$(BIN)/netmark demo
	@echo "To have netmark in this shell: . $(BIN)/activate"

test: .venv/installed-dev .venv/pyarrow
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

test-unit: .venv/installed-dev
	$(BIN)/pytest tests/unit

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python docs/generate_reference.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dask,py2neo]' --group dev
	touch $@

# Off sys.path, so that one test runs with pyarrow and all others without it.
.venv/pyarrow: | .venv/installed
	$(BIN)/pip install --quiet --target $@ --group pyarrow
