# The figures in docs/tournament-statistics.md. Each takes minutes; ARGS gives another size.
.PHONY: tournament-calibration tournament-duplicate tournament-scaling tournament-speed tournament-node
.PHONY: tournament-entrants

toolchain: tournament-node

tournament-calibration: .venv/.run ## Simulate the tournament's intervals and sequential test
	$(BIN)/python -m benchmarks.tournament_calibration $(ARGS)

tournament-duplicate: .venv/.run ## Measure the games that duplicate play saves
	$(BIN)/python -m benchmarks.tournament_duplicate $(ARGS)

tournament-scaling: .venv/.run ## Measure a tournament's time and memory at two sizes
	$(BIN)/python -m benchmarks.tournament_scaling $(ARGS)

tournament-speed: .venv/.run ## Measure what refereeing costs, and a second core's gain; 4 minutes
	$(BIN)/python -m benchmarks.tournament_speed $(ARGS)

tournament-entrants: .venv/.run tournament-node ## Measure what confinement costs, and a large field's memory
	$(BIN)/python -m benchmarks.tournament_entrants $(ARGS)

tournament-node:
	@scripts/get-program node nodejs nodejs
