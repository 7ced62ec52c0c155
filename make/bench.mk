# The figures in docs/performance.md. Each fails if an aim is missed. They need Linux.
BENCHMARKS := compare spectators latency engine late_hand many_games data_file store_size backends clocks watchers thinking outage
BOARDGAMEIO := benchmarks/referee/boardgameio
.PHONY: bench bench-all bench-setup

bench: bench-setup ## Compare with boardgame.io and with bare writes; about 6 minutes
	$(MAKE) --keep-going -j1 bench-compare bench-spectators

bench-all: $(BENCHMARKS:%=bench-%) ## Every benchmark of the service; about 25 minutes

bench-%: bench-setup
	$(BIN)/python -m benchmarks.referee.$* $(ARGS)

bench-setup: .venv/.dev-all .venv/.bench redis $(BOARDGAMEIO)/node_modules

$(BOARDGAMEIO)/node_modules: $(BOARDGAMEIO)/package-lock.json
	@scripts/get-program npm nodejs npm
	cd $(BOARDGAMEIO) && npm ci --silent
	@touch $@
