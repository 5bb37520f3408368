PYTHON ?= python3
BIN := .venv/bin
DEMO ?= demo

.PHONY: setup system-packages demo test test-slow lint test-browsers test-install benchmarks

setup: system-packages .venv/installed

system-packages:
	@PYTHON="$(PYTHON)" sh scripts/system_packages.sh

# Bytecode is compiled now, because PsychoPy takes up to half a minute to import without it.
.venv/installed: pyproject.toml constraints.txt | system-packages
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info[:2] <= (3, 12) else \
	  "facerecall needs Python 3.11 or 3.12. Install one, then run: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --python $(BIN)/python --compile-bytecode \
	  --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/facerecall demo "$(DEMO)"

test: WHICH = not slow
test-slow: WHICH = slow
test test-slow: setup
	@PYTHON="$(PYTHON)" EXTRA="chromium fonts-wqy-microhei nginx-light poppler-utils" sh scripts/system_packages.sh
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "$(WHICH)"

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# FACES is london (a download) or that set's folder.
FACES ?= london
benchmarks: setup
	$(BIN)/uv pip install --python $(BIN)/python --constraint constraints.txt --editable '.[dev,benchmarks]'
	for name in identification lookalikes jaws rendering building screens dragging steps gallery hall intervals naming_intervals false_alarms reporting kills defaults search; do \
	  $(BIN)/python benchmarks/$$name.py "$(FACES)" || exit 1; done

# Debian has no geckodriver, which drives Firefox, so micromamba gets it if you lack it.
test-browsers: export PATH := $(PATH):$(CURDIR)/.venv/geckodriver/bin
test-browsers: setup
	@PYTHON="$(PYTHON)" EXTRA="firefox-esr webkit2gtk-driver" sh scripts/system_packages.sh
	command -v geckodriver || micromamba create -y -q -p "$(CURDIR)/.venv/geckodriver" -c conda-forge geckodriver
	$(BIN)/uv pip install --python $(BIN)/python --constraint constraints.txt --editable '.[dev,browsers]'
	$(BIN)/pytest tests/frontends/other_browsers.py

test-install: setup
	sh scripts/test_install.sh
