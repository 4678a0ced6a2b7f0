PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# On Linux, the torch on PyPI is a CUDA build of several gigabytes.
TORCH ?= torch --index-url https://download.pytorch.org/whl/cpu

.PHONY: demo neural test test-encoder lint wheel-demo bench

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

# Without this, `make test` skips the tests of the neural parser.
neural: $(VENV)/installed-dev
	$(BIN)/pip install --quiet --disable-pip-version-check $(TORCH)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[neural]'

demo: $(VENV)/installed
	$(BIN)/rehang demo -o rehang-demo

test: $(VENV)/installed-dev
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadfile

# Downloads the default encoder, of about a gigabyte.
test-encoder: neural
	REHANG_TEST_ENCODER=1 $(BIN)/pytest --quiet tests/parsers/neural/test_real_encoder.py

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
