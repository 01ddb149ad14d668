# Every target does its own set-up. Paths stay relative, so the checkout's may hold a space.
# -P keeps the source folders (sim, build, ...) from shadowing installed packages.
PY := .venv/bin/python -P
SSSLMS := .venv/bin/ssslms
# Each worker has one core, and the tests start Python too often to compile the source every time.
PYTEST := SSSLMS_REQUIRE_SIMULATORS=1 OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= \
    $(PY) -m pytest -n 2 --dist worksteal

.PHONY: help venv setup demo test lint signoff bench
.NOTPARALLEL:

help:
	@echo "make demo     build the paper's filter, with a report in build/ssslms/"
	@echo "make test     run the tests, the cocotb regression included"
	@echo "make lint     run ruff and mypy"
	@echo "make signoff  run the long checks"
	@echo "make bench    measure the figures that the docs quote"
	@echo "make setup    only install: .venv/ and the simulators"

venv:
	@tools/make-venv

setup: venv
	$(SSSLMS) setup

demo: venv
	$(SSSLMS) setup || echo "Going on with the tools that there are."
	$(SSSLMS) build

test: setup
	$(PYTEST)

lint: venv
	$(PY) -m ruff format --check .
	$(PY) -m ruff check .
	tools/typecheck

signoff: setup
	$(PYTEST) -m signoff
	$(SSSLMS) signoff

# Without -P, since the scripts import their neighbours.
bench: setup
	@failed=; for script in bench/[!_]*.py; do \
	    echo "== $$script"; .venv/bin/python "$$script" || failed="$$failed $$script"; \
	done; \
	if [ -n "$$failed" ]; then echo "failed:$$failed" >&2; exit 1; fi
