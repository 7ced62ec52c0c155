.PHONY: chaos valkey

toolchain: valkey

chaos: .venv/.dev redis ## Break things under a million moves, on a data file and five Redis set-ups; about 12 minutes
	$(BIN)/python -m tests.chaos.run $(ARGS)

valkey:
	@scripts/get-program valkey-server valkey-server valkey-server
