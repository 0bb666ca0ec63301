PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
SET ?= $(firstword $(wildcard ../shared/data/retrieval/locomo.jsonl.xz) tests/data/team.jsonl)
CDK := infra/node_modules/.bin/cdk
CDK_OPTIONS = $(if $(STAGE),-c stage=$(STAGE)) $(if $(PROFILE),-c profile=$(PROFILE)) $(ARGS)

# The CDK's own Node.js, since the machine may have none, or one that is too old.
export PATH := $(CURDIR)/.venv/node:$(PATH)
export CDK_DISABLE_CLI_TELEMETRY := true

.PHONY: run setup demo synth deploy destroy smoke test trust test-install lint format openapi lock audit wheel bench bench-footprint

run: .venv/.runtime  ## Install what is missing, then serve. ARGS="--port 9000" passes options on.
	@exec $(BIN)/memoryops serve $(ARGS)

setup: .venv/.runtime  ## Install the packages, PostgreSQL and the models.
	@$(BIN)/memoryops setup

demo: .venv/.runtime  ## Send a sample week to a throwaway runtime and ask it three questions.
	@exec $(BIN)/memoryops demo

synth: .venv/.cdk  ## Build the layers and the template. STAGE=dev and PROFILE=small choose which.
	AWS_EC2_METADATA_DISABLED=true $(CDK) synth --quiet $(CDK_OPTIONS)

deploy: .venv/.cdk  ## Deploy to the AWS account of your credentials.
	$(CDK) deploy $(CDK_OPTIONS)

destroy: .venv/.cdk  ## Delete the stack. Its data stores are kept.
	$(CDK) destroy $(CDK_OPTIONS)

smoke: .venv/.runtime  ## Run the main path against MEMORYOPS_URL, in a throwaway workspace.
	@$(BIN)/memoryops smoke

test: lint setup .venv/.mcp  ## Run the checks and the tests.
	$(BIN)/pytest --cov --numprocesses 2 --dist loadfile $(ARGS)

trust: setup .venv/.dev  ## Run the scenarios behind the promises of docs/governance.md.
	$(BIN)/pytest --verbose tests/trust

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

openapi: .venv/.dev  ## Rewrite the committed OpenAPI file from the code, and the SDK's methods from that.
	$(BIN)/python -m memoryops_functions.http.openapi
	$(BIN)/python -m memoryops_functions.http.sdk
	$(BIN)/ruff format --quiet shared/memoryops/client

lock: $(BIN)/uv  ## Pin the dependencies again. ARGS=--upgrade moves them on.
	$(COMPILE) $(ARGS) --output-file requirements/runtime.txt
	$(COMPILE) $(ARGS) --extra aws --group dev --constraint requirements/runtime.txt --output-file requirements/dev.txt

audit: $(BIN)/uv  ## Look the pinned dependencies up in the vulnerability database.
	$(BIN)/uv tool run pip-audit --strict --disable-pip --no-deps --requirement requirements/dev.txt

wheel: $(BIN)/uv
	$(BIN)/uv build --wheel

bench: setup .venv/.dev  ## Compare with Mem0 on a labelled set: SET=locomo.jsonl.xz.
	$(BIN)/python -m bench.versus_mem0 $(SET)

bench-footprint: setup .venv/.cdk  ## Measure the footprint and the cold starts.
	$(BIN)/python -m bench.footprint
	$(BIN)/python -m bench.cold_start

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

.venv/.cdk: infra/package-lock.json .venv/.dev
	node=$$($(BIN)/python -m infra.node) && ln -sfn "$$node" .venv/node
	cd infra && npm ci --silent
	@touch $@

.venv/.mcp: tests/mcp/typescript/package-lock.json .venv/.cdk
	cd tests/mcp/typescript && npm ci --silent
	@touch $@
