#!/usr/bin/env bash
# Calls graphinfo with grpcurl and jq. The server's reflection stands in for
# the protos.
set -euo pipefail

readonly address=${1:?usage: grpcurl.sh ADDRESS}

# Sends the JSON messages on standard input to a method.
# grpcurl reads the token itself, which keeps it out of the list of processes.
call() {
  grpcurl -plaintext -expand-headers -H 'authorization: Bearer ${GRAPHINFO_TOKEN}' \
    -max-time 60 -d @ "$address" "graphinfo.v1.$1"
}

# By the Box-Muller transform.
gaussian() {
  LC_ALL=C awk -v count="$1" 'BEGIN {
    while (count--) print sqrt(-2 * log(1 - rand())) * cos(6.2831853 * rand())
  }'
}

# 5 MiB of random bytes, read as points uniform on a square of side 2^32.
chunks() {
  echo '{"layout": {"shape": [655360, 2], "dtype": "DATA_TYPE_INT32"}}'
  for _ in 1 2 3 4 5; do
    echo "{\"data\": \"$(head -c 1048576 /dev/urandom | base64 | tr -d '\n')\"}"
  done
}

# A small array travels in the request.
gaussian 20000 | jq --slurp '{x: {shape: [10000, 2], values: .}}' |
  call Estimators/Entropy | jq -r '"inline: \(.value) nats"'

# A large one is uploaded once, and then named in any number of calls.
id=$(chunks | call Datasets/Upload | jq -r .dataset_id)
jq -n --arg id "$id" '{x: {dataset_id: $id}}' |
  call Estimators/Entropy | jq -r '"uploaded: \(.value) nats"'

# Bad input gets INVALID_ARGUMENT, with a message fit to show a user. grpcurl
# exits with 64 plus the status code, which is 3.
error=$(call Estimators/Entropy <<<'{"x": {"values": [1, 2, "NaN", 4]}}' 2>&1) ||
  case $? in
    67) echo "refused: ${error#*Message: }" ;;
    *) echo "$error" >&2 && exit 1 ;;
  esac
