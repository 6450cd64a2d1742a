#!/usr/bin/env bash
# Starts a server and sends it the tables in data/. Needs graphinfo and
# graphinfo-server on PATH; `./dev demo` sees to that.
set -euo pipefail

scratch=$(mktemp -d)
cp "$(dirname "$0")"/../../data/*.csv "$scratch"
cd "$scratch"

mkfifo ready
# The commands below find their token there.
export GRAPHINFO_STATE_DIR=$scratch/state
unset GRAPHINFO_TOKEN
graphinfo-server --listen 127.0.0.1:0 >ready 2>server.log &
server=$!
trap 'kill $server; wait $server; rm -rf "$scratch"' EXIT
read -r _ _ GRAPHINFO_SERVER <ready || { cat server.log >&2 && exit 1; }
export GRAPHINFO_SERVER
echo "A server is listening on $GRAPHINFO_SERVER."

ask() {
  printf '\n\n# %s\n$ graphinfo %s\n' "$1" "${*:2}"
  graphinfo "${@:2}" 2>&1
}

ask "What is the entropy of the wines' chemistry, in nats?" \
  entropy --x wine.csv
ask "Do benign and malignant masses differ?" \
  two-sample-test --x cancer.csv --labels cancer.csv:diagnosis
ask "By how much, from 0 (the same) to 1 (no overlap)?" \
  divergence --x cancer.csv --labels cancer.csv:diagnosis
ask "How often must even the best classifier err on these features?" \
  bayes-error --x cancer.csv --labels cancer.csv:diagnosis
ask "And in telling the three wine cultivars apart?" \
  bayes-error --x wine.csv --labels wine.csv:cultivar
