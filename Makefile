# Every target does its own set-up. Paths stay relative, so the checkout's may hold a space.
# -P keeps the source folders (sim, build, ...) from shadowing installed packages.
PY := .venv/bin/python -P
SSSLMS := .venv/bin/ssslms
# Each worker has one core, and the tests start Python too often to compile the source every time.
PYTEST := SSSLMS_REQUIRE_SIMULATORS=1 OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= \
    $(PY) -m pytest -n 2 --dist worksteal

.PHONY: help venv setup demo test lint signoff signoff-tests signoff-presets signoff-designs
.PHONY: bench bench-filters bench-hardware bench-speed
.NOTPARALLEL:

help:
	@echo "make demo     build the paper's filter, with a report in build/ssslms/"
	@echo "make test     run the tests, the cocotb regression included"
	@echo "make lint     run ruff and mypy"
	@echo "make signoff  run the long checks: signoff-tests, signoff-presets and signoff-designs"
	@echo "make bench    measure the figures that the docs quote: bench-filters, bench-hardware and bench-speed"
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

signoff: signoff-tests signoff-presets signoff-designs

signoff-tests: setup
	$(PYTEST) -m signoff

signoff-presets: setup
	$(PY) tools/sign_off_presets.py $(ONLY)

signoff-designs: setup
	$(SSSLMS) signoff --only designs --designs 1000 -o build/signoff/designs

BENCH_HARDWARE := area power savings timing
BENCH_FILTERS := anc convergence defaults echo links noise radio rooms serdes swarm_minimize
BENCH := $(basename $(notdir $(wildcard bench/[!_]*.py)))

bench: SCRIPTS = $(or $(ONLY),$(BENCH))
bench-filters: SCRIPTS = $(BENCH_FILTERS)
bench-hardware: SCRIPTS = $(BENCH_HARDWARE)
bench-speed: SCRIPTS = $(filter-out $(BENCH_FILTERS) $(BENCH_HARDWARE),$(BENCH))

# Without -P, since the scripts import their neighbours.
bench bench-filters bench-hardware bench-speed: setup
	@failed=; for script in $(SCRIPTS); do \
	    echo "== $$script"; .venv/bin/python "bench/$$script.py" || failed="$$failed $$script"; \
	done; \
	if [ -n "$$failed" ]; then echo "failed:$$failed" >&2; exit 1; fi
