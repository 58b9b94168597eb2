PYTHON ?= python3
CORES ?= all
VENV ?= .venv
BIN := $(VENV)/bin
# The pins bound the versions; each target installs only the extras that it needs.
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint envs/requirements.txt

.PHONY: run test lint test-cluster test-conda test-lowest bench reproduce docs pins

run: $(VENV)/.base
	@$(BIN)/labelfold run demo --cores $(CORES)

test: $(VENV)/.test
	$(BIN)/pytest -n auto --dist worksteal

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	PATH="$(abspath $(BIN)):$$PATH" snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# An environment of its own: the plugin slows every local run while no controller answers.
test-cluster:
	$(MAKE) VENV=$(VENV)/cluster $(VENV)/cluster/.test $(VENV)/cluster/.slurm
	$(VENV)/cluster/bin/pytest -m cluster tests/workflow

test-conda: $(VENV)/.test
	$(BIN)/pytest -m conda tests/workflow

# Each dependency at the lower bound that pyproject.toml gives it. Needs uv.
test-lowest:
	uv venv --quiet --clear --python $(PYTHON) .venv/lowest
	uv pip compile --quiet pyproject.toml --extra embed --resolution lowest-direct \
		--python .venv/lowest --output-file .venv/lowest/pins.txt
	uv pip install --quiet --python .venv/lowest --constraint .venv/lowest/pins.txt --editable '.[test]'
	.venv/lowest/bin/pytest -n auto --dist worksteal $(TESTS)

bench: $(VENV)/.peers
	$(BIN)/python -m benchmarks $(CASES)

reproduce: $(VENV)/.embed $(VENV)/.torch
	$(BIN)/snakemake --cores $(CORES) dlcl cocoa reliab benchmark text discovery discovery_labelled \
		dlcl_ablation dlcl_latent_count dlcl_sensitivity dlcl_convergence \
		--config budget=quick 'budgets={quick: {splits: 1}}' 'leave_out=[image, mediamill, eurlex_sm]'
	$(BIN)/snakemake --cores $(CORES) goemotions
	$(BIN)/python docs/refresh.py

docs: $(VENV)/.docs
	$(BIN)/mkdocs build --strict

pins:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file envs/requirements.txt

$(VENV)/.base: pyproject.toml envs/requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=...")'
	@echo "Installing labelfold into $(VENV)"
	@$(PYTHON) -m venv $(VENV)
	@$(INSTALL) --editable .
	@touch $@

$(addprefix $(VENV)/.,test lint bench docs slurm embed torch): $(VENV)/.%: $(VENV)/.base
	@echo "Installing the $* tools into $(VENV)"
	@$(INSTALL) --editable '.[$*]'
	@touch $@

$(VENV)/.peers: $(VENV)/.bench benchmarks/peers.txt
	@$(INSTALL) --no-deps --requirement benchmarks/peers.txt
	@touch $@
