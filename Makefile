PYTHON ?= python3
BIN := .venv/bin
LAB ?= demo-lab

.PHONY: setup demo test test-slow lint types lock bench docs wheel

setup: .venv/installed

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --requirement requirements.lock
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --editable .
	touch $@

demo: setup
	$(BIN)/litmus demo $(LAB) $(DEMO_FLAGS)

test: setup
	$(BIN)/pytest -n 2 --dist loadgroup -m "not slow and not services"

test-slow: setup
	$(BIN)/pytest -n 2 --dist loadgroup -m "slow or services"

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(MAKE) types

# mypy and lint-imports take a module's name from its folder, so they read a copy that is laid out as the wheel is.
types:
	rm -rf .lint/litmus_pipeline && mkdir -p .lint
	cp -Rp litmus_pipeline pyproject.toml .lint
	cp -Rp assets resources .lint/litmus_pipeline
	cd .lint && PYTHONPATH= $(abspath $(BIN))/mypy
	cd .lint && PYTHONPATH= $(abspath $(BIN))/lint-imports

bench: setup
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/conversations.py

docs: setup
	$(BIN)/python -m tests.docs.reference

wheel: setup
	$(BIN)/python .ci/check_wheel.py

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file requirements.lock
