PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
FOLDERS := books cli engine protocols

# The tests start Python hundreds of times, so bytecode is kept, but only of what they import.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: play test lint bench clean

play: .venv/installed
	@$(BIN)/plywise play

test: .venv/installed-dev
	$(BIN)/plywise prepare --levels
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

# mypy does not follow the mapping of folders to package names, so it is given links.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@mkdir -p build/types/plywise
	@for folder in $(FOLDERS); do ln -sfn ../../../$$folder build/types/plywise/$$folder; done
	MYPYPATH=build/types $(BIN)/mypy -p plywise

bench: .venv/installed-dev
	$(BIN)/python tests/benchmarks/compare.py

clean:
	rm -rf .venv build dist *.egg-info

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | .venv/pyvenv.cfg
	@echo "Installing Plywise into .venv"
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | .venv/pyvenv.cfg
	@echo "Installing Plywise and its test tools into .venv"
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --editable ".[dev]"
	@touch $@ .venv/installed
