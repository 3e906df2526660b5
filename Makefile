# Needs only Python 3.11 or later. OpenSearch and the brokers are fetched from conda-forge on first use.
#
#   make demo [FILE=documents.jsonl] [ARGS=--once]
#   make test [ENGINE_URL=https://...] [ENGINE_VERSION=2.19] [ARGS="-k rollover"]
#   make benchmark [SHARED=folder-with-the-data-sets] [PEERS=python-that-has-the-peers]

PYTHON ?= python3
VENV ?= .venv
SHARED ?= ../shared
BIN := $(VENV)/bin
DATA := --shared "$(SHARED)" $(if $(PEERS),--peers-python "$(PEERS)")

# On a cluster of your own, only the tests that use it are run.
TESTS := $(if $(ENGINE_URL),tests/integration,tests)

# Without bytecode, each of the many processes that the tests start would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint benchmark

demo: $(VENV)/.demo-installed
	@$(BIN)/tagwright demo $(if $(FILE),"$$FILE") $(ARGS)

# Three processes share the cores, and more threads would only spin while they wait for one.
test: lint
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadgroup $(TESTS) $(ARGS)

lint: $(VENV)/.test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/.test-installed
	$(BIN)/python benchmarks/keywords.py speed limits $(DATA)
	$(BIN)/python benchmarks/categories.py speed $(DATA)
	$(BIN)/python benchmarks/extraction_methods.py speed $(DATA)
	$(BIN)/python benchmarks/neural_methods.py speed $(DATA)
	$(BIN)/python benchmarks/vocabulary.py $(DATA)
	$(BIN)/python benchmarks/backfill.py newsgroups rate scale $(DATA)
	$(BIN)/python benchmarks/backfill.py scale --vocabulary $(DATA)
	$(BIN)/python benchmarks/following.py latency idle $(DATA)
	$(BIN)/python benchmarks/web.py tag proxy $(DATA)
	$(BIN)/python benchmarks/ingest.py load single $(DATA)
	$(BIN)/python benchmarks/learning.py scale speed $(DATA)
	$(BIN)/python benchmarks/speed.py $(DATA)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo-installed: pyproject.toml | $(BIN)/pip
	@echo "Installing Tagwright into $(VENV)"
	$(BIN)/pip install --quiet --compile --editable ".[demo]"
	@touch $@

# The tests' PyTorch is pinned, and goes in first so that the extras accept it instead of choosing the newest.
$(VENV)/.test-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --compile torch==2.13.0
	$(BIN)/pip install --quiet --compile --editable ".[test]"
	@touch $@
