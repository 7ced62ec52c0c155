# The Go example is built against Debian's Go libraries, so that the tests need no module proxy.
GO_PACKAGES := golang-go golang-google-grpc-dev golang-github-golang-protobuf-1-5-dev \
	protobuf-compiler protoc-gen-go protoc-gen-go-grpc
AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: go-tools

toolchain: go-tools

go-tools:
	@dpkg -s $(GO_PACKAGES) >/dev/null 2>&1 || ! command -v apt-get >/dev/null || { \
		$(AS_ROOT) apt-get update -qq && $(AS_ROOT) env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y -qq --no-install-recommends $(GO_PACKAGES); }
