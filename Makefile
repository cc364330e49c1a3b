PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint reference benchmark clean

demo: $(VENV)/.installed
	mkdir -p build
	$(BIN)/signmat analyze examples/southern-women.csv --certificate build/women.npz --report build/women.html
	$(BIN)/signmat check build/women.npz

# Many tests start Python, which may be set to keep no bytecode. Each core has a worker, so no library gets threads.
test: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q signmat
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist worksteal

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(VENV)/.installed
	$(BIN)/python docs/make_reference.py

benchmark: $(VENV)/.installed
	$(BIN)/python benchmarks/solver.py against_scs

clean:
	rm -rf $(VENV) build dist

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed
