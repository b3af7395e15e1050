PYTHON ?= python3
BIN := .venv/bin
SOURCES := Cargo.toml Cargo.lock $(shell find src python -type f -not -name '*.pyc' -not -name '*.so')

.PHONY: demo test lint

demo: .venv/installed  ## Classify the seven-node example.
	$(BIN)/dwalks classify examples/edges.csv examples/labels.csv

test: .venv/installed .venv/test  ## Test the installed wheel.
	cargo test --locked
	$(BIN)/pytest

lint: .venv/installed .venv/test .venv/lint
	cargo fmt --check
	cargo clippy --locked --all-targets --all-features -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest dwalks._core

.venv/created:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet 'pip>=25.1'
	touch $@

.venv/installed: pyproject.toml $(SOURCES) | .venv/created
	$(BIN)/pip install --quiet .
	touch $@

.venv/test .venv/lint .venv/bench: pyproject.toml | .venv/installed
	$(BIN)/pip install --quiet --group $(@F) '.[all]'
	touch $@
