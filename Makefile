PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint wheel-demo bench

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

demo: $(VENV)/installed
	$(BIN)/rehang demo -o rehang-demo

test: $(VENV)/installed-dev
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MYPYPATH=.typing $(BIN)/mypy --strict --package rehang
	cd .typing && $(abspath $(BIN))/lint-imports --no-cache ../pyproject.toml

# A package that is missing from pyproject.toml still works in an editable install, but not here.
wheel-demo: $(VENV)/installed-dev
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(BIN)/python -m build --outdir "$$away/dist" . > "$$away/build.log" 2>&1 || { cat "$$away/build.log"; exit 1; }; \
	$(PYTHON) -m venv "$$away/env"; \
	"$$away/env/bin/pip" install --quiet --disable-pip-version-check "$$away"/dist/*.whl; \
	cd "$$away"; env/bin/rehang demo -o demo; env/bin/rehang audit demo/sample.conllu -o audit

# `make bench QUICK=1` takes minutes. In full, UDPipe alone trains for over half an hour.
bench: $(VENV)/installed-dev
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/python benchmarks/run_all.py $(if $(QUICK),--quick)
