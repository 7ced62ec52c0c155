.PHONY: generate-openapi lint-openapi fuzz-api

generate: generate-openapi
lint: lint-openapi

generate-openapi: .venv/.dev
	$(BIN)/python -m scripts.generate_openapi

lint-openapi: .venv/.dev
	$(BIN)/python -m scripts.generate_openapi --check

fuzz-api: .venv/.dev-all redis ## Send the REST API more generated requests than the tests do
	FUZZ_EXAMPLES=200 $(BIN)/pytest --timeout 1800 -s tests/openapi -k generated
