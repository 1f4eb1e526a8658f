PYTHON ?= python3
BIN := .venv/bin
WHEEL_PYTHON ?= $(BIN)/python
INSTALL ?= $(BIN)/pip install
# Each core has a test to run, so a library's own threads would only spin in the others' way.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal
# An accent and a space, as in many users' paths.
FRESH := build/déjà vu
WARM_UPS := warm-simulation warm-rehearsal warm-libraries

# The tests start hundreds of processes, which all import the same modules.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-wheel lint compile $(WARM_UPS)

demo: .venv/installed
	$(BIN)/tactree run assemble

# The tests that run in real time get a round of their own, so that the others cannot starve them.
# It collects only the files that speak of the wire, which spares it importing PyTorch.
test: compile
	$(PYTEST) -m "not wire"
	$(PYTEST) -m wire $$(grep -rlw --include='test_*.py' wire tests | sort)

# The wheel is built from the sdist, so this tests both. OFFLINE may be a command that cuts the network.
test-wheel: .venv/installed
	rm -rf build
	$(BIN)/uv build --quiet --python $(BIN)/python --out-dir build
	$(BIN)/uv venv --quiet --python $(WHEEL_PYTHON) "$(FRESH)"
	$(BIN)/uv pip install --quiet --python "$(FRESH)" build/*.whl
	$(OFFLINE) "$(FRESH)/bin/python" tests/installed.py

compile: $(WARM_UPS)

$(WARM_UPS): warm-%: .venv/installed
	$(BIN)/python -m tests.warm_up $*

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) --quiet --editable ".[dev]"
	touch $@
