PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint weights

demo: .venv/solver
	mkdir -p build
	rm -f build/example.json
	$(BIN)/rlgdm example network build/example.json --size 200
	$(BIN)/rlgdm solve build/example.json --time 5 --out build/plan.json

test: .venv/tools
	$(BIN)/pytest -q

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

weights: .venv/tools
	$(BIN)/rlgdm train build/model
	mv build/model/* src/rlgdm/model/shipped/

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/solver: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/tools: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/solver
