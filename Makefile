PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml

.PHONY: run setup demo test test-install lint format openapi lock audit wheel bench

run: .venv/.runtime  ## Install what is missing, then serve. ARGS="--port 9000" passes options on.
	@exec $(BIN)/memoryops serve $(ARGS)

setup: .venv/.runtime  ## Install the packages, PostgreSQL and the models.
	@$(BIN)/memoryops setup

demo: .venv/.runtime  ## Send a sample week to a throwaway runtime and ask it three questions.
	@exec $(BIN)/memoryops demo

test: lint setup  ## Run the checks and the tests.
	$(BIN)/pytest --cov $(ARGS)

test-install: .venv/.dev setup  ## Run the main path from a wheel and from a git install.
	$(BIN)/pytest -m install

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: .venv/.dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

openapi: .venv/.runtime  ## Rewrite the committed OpenAPI file from the code.
	$(BIN)/python -m memoryops_functions.http.openapi

lock: $(BIN)/uv  ## Pin the dependencies again. ARGS=--upgrade moves them on.
	$(COMPILE) $(ARGS) --output-file requirements/runtime.txt
	$(COMPILE) $(ARGS) --extra aws --group dev --constraint requirements/runtime.txt --output-file requirements/dev.txt

audit: $(BIN)/uv  ## Look the pinned dependencies up in the vulnerability database.
	$(BIN)/uv tool run pip-audit --strict --disable-pip --no-deps --requirement requirements/dev.txt

wheel: $(BIN)/uv
	$(BIN)/uv build --wheel

bench: .venv/.dev setup  ## Measure the warm start and the idle memory.
	$(BIN)/python -m bench.footprint

$(BIN)/uv: requirements/uv.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "MemoryOps needs Python 3.11 or later: try make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

.venv/.runtime: requirements/runtime.txt pyproject.toml $(BIN)/uv
	$(INSTALL) --requirement $< --editable .
	@touch $@

.venv/.dev: requirements/dev.txt .venv/.runtime
	$(INSTALL) --requirement $<
	@touch $@
