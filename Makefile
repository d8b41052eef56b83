PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet
CPP_FILES = $(shell git ls-files '*.h' '*.cpp' '*.asc' ':!tests')
export PATH := $(abspath $(BIN)):$(PATH)

.PHONY: build demo test test-install lint format bench accuracy clean

$(VENV)/ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PIP) "scikit-build-core>=0.11" "cmake>=3.22,<4" ninja jinja2
	$(PIP) --no-build-isolation --editable ".[test]"
	touch $@

# Brings the native libraries and the installed headers up to date.
build: $(VENV)/ready
	$(PIP) --no-build-isolation --no-deps --editable .

demo: build
	$(BIN)/ascendsim run examples/add.asc

test: build
	$(BIN)/pytest --numprocesses=auto --dist=loadfile

# As a user would: from a git URL to a wheel, and from the wheel to a new environment outside the checkout.
test-install:
	folder="$$(mktemp -d)" && trap 'rm -rf "$$folder"' EXIT && cd "$$folder" && \
	$(PYTHON) -m venv env && \
	env/bin/pip wheel --quiet --no-deps "git+file://$(CURDIR)" && \
	env/bin/pip install --quiet ascendsim-*.whl && \
	cp "$(CURDIR)/examples/add.asc" . && \
	ASCENDSIM_HOME="$$folder/home" env/bin/ascendsim run add.asc

lint: build
	$(PIP) --no-build-isolation --editable ".[lint]"
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)
	git ls-files 'native/*.cpp' | xargs -P "$$(nproc)" -n 1 $(BIN)/clang-tidy --quiet -p build/editable

format:
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	@$(BIN)/clang-format -i $(CPP_FILES)

bench: build
	$(BIN)/python -c "import torch" 2>/dev/null || $(PIP) torch==2.13.0
	$(BIN)/python benchmarks/run.py

accuracy: build
	$(BIN)/python benchmarks/accuracy/run.py

clean:
	rm -rf build dist $(VENV)
