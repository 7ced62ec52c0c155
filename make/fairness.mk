.PHONY: bench-fairness stress

# ARGS="--only record-batch --scale 0.1" runs one caller at a tenth of its size. It needs Linux.
bench-fairness: .venv/.dev redis ## Play ordinary tables beside heavy callers; about 5 minutes
	$(BIN)/python -m benchmarks.fairness $(ARGS)

# ARGS="--seed 17" runs one case again. It needs Linux.
stress: .venv/.dev redis ## Send 210 seeded cases of wasteful traffic to one server; about 10 minutes
	$(BIN)/python -m benchmarks.fairness.stress $(ARGS)
