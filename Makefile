# `make run` and `make test` need only Python 3.11 or later. Both set up .venv from uv.lock first.
PYTHON ?= python3
EXTRA ?= local
CONFIG ?= config/config.yaml
BENCH ?=

BIN := .venv/bin
UV := $(or $(shell command -v uv),.venv-uv/bin/uv)
READY := .venv/.ready-$(EXTRA)

.PHONY: run test test-slow bench lint reference setup

run: $(READY)
	@$(BIN)/cotfaith run "$(CONFIG)"

test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest -m "not slow" --numprocesses auto --maxprocesses 8 --dist loadfile

test-slow: $(READY)
	OMP_NUM_THREADS=1 OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest -m slow --numprocesses 3 --dist loadfile --durations 15

bench: $(READY)
	$(BIN)/python -m benchmarks $(BENCH)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint
	$(BIN)/lint-imports --no-logo

reference: $(READY)
	$(BIN)/python -m cotfaith.commands.reference

setup: $(READY)

$(READY): pyproject.toml uv.lock | $(UV)
	@getconf GNU_LIBC_VERSION 2>/dev/null | awk -F '[ .]' '$$2 == 2 && $$3 < 31 { print $$0 \
		" is older than 2.31, so llguidance must be compiled. Install Rust and gcc if that fails." }'
	$(UV) sync --locked --inexact --python "$(PYTHON)" --extra $(EXTRA)
	touch $@

.venv-uv/bin/uv:
	$(PYTHON) -m venv .venv-uv
	.venv-uv/bin/pip install --quiet uv
