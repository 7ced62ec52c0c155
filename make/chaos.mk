.PHONY: chaos valkey

toolchain: valkey

chaos: .venv/.dev redis ## Break things under load on three Redis set-ups; about 15 minutes
	$(BIN)/python -m tests.chaos.run $(ARGS)

valkey:
	@scripts/get-program valkey-server valkey-server valkey-server
