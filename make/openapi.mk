.PHONY: generate-openapi lint-openapi

generate: generate-openapi
lint: lint-openapi

generate-openapi: .venv/.dev
	$(BIN)/python -m scripts.generate_openapi

lint-openapi: .venv/.dev
	$(BIN)/python -m scripts.generate_openapi --check
