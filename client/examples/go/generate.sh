#!/usr/bin/env bash
# Writes the stubs into graphinfov1/, with the plugins that go.mod pins.
set -euo pipefail
cd "$(dirname "$0")"

readonly protos=../../../proto
GOBIN=$PWD/bin go install tool

# The protos name no Go package, so an M option gives each file one.
options=module=example
for file in "$protos"/graphinfo/v1/*.proto; do
  options+=",M${file#"$protos/"}=example/graphinfov1"
done

rm -rf graphinfov1
PATH=$PWD/bin:$PATH protoc --proto_path="$protos" \
  --go_out=. --go_opt="$options" --go-grpc_out=. --go-grpc_opt="$options" \
  "$protos"/graphinfo/v1/*.proto
