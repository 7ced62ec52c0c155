#!/bin/sh
# Writes the API's Go package to gen/. Needs cardtable, protoc, protoc-gen-go and protoc-gen-go-grpc.
set -eu
cd "$(dirname "$0")"
module=cardtable.example/bot
protos=$(mktemp -d)
trap 'rm -rf "$protos"' EXIT
cardtable protos "$protos" >/dev/null

# The protos name no Go package, so that you can put them in your own module.
options=module=$module
for file in "$protos"/cardtable/v1/*.proto; do
  options="$options,M${file#"$protos"/}=$module/gen/cardtablev1;cardtablev1"
done
protoc -I "$protos" --go_out=. --go_opt="$options" --go-grpc_out=. --go-grpc_opt="$options" \
  "$protos"/cardtable/v1/*.proto
