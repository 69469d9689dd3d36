PYTHON ?= python3
BIN := .venv/bin
# The tools are installed without bytecode, which halves the time; what is imported is then cached.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo docs test lint weights

demo: .venv/solver
	@mkdir -p build
	@$(BIN)/rlgdm example network build/example.xlsx --overwrite
	@$(BIN)/rlgdm solve build/example.xlsx --time 3 --out build/plan.xlsx --out build/report.html

docs: .venv/solver
	mkdir -p build
	$(BIN)/python docs/columns.py > docs/columns.md
	for kind in network roster shop; do \
		$(BIN)/rlgdm example $$kind build/$$kind.xlsx --overwrite && \
		$(BIN)/rlgdm solve build/$$kind.xlsx --time 3 --out docs/pictures/$$kind.png || exit 1; \
	done

test: .venv/tools
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile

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
	$(BIN)/pip install --quiet --no-compile --editable '.[dev]'
	touch $@ .venv/solver
