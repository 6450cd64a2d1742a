#!/usr/bin/env bash
# Builds and runs the Go, Node, Java and grpcurl examples against a server of
# its own, and checks what they print. Needs graphinfo-server on PATH;
# `./dev examples` sees to that.
set -euo pipefail
cd "$(dirname "$0")/../.."

readonly work=$PWD/build/client-examples
export GOPATH=$work/cache/go GOMODCACHE=$work/cache/go/pkg/mod
export GOCACHE=$work/cache/go-build
export npm_config_cache=$work/cache/npm

# Closed forms, in nats: a standard Gaussian in d columns has
# (d / 2) log(2 pi e), and a uniform square of side 2^32 has 64 log 2.
readonly gaussian_2d=2.8379 gaussian_3d=4.2568 square=44.3614
# The samples are random, so these are over 6 standard errors.
readonly inline_tolerance=0.08 uploaded_tolerance=0.025
readonly refusal='^refused: x: row 2\b.*NaN'

run_go() {
  # Left read-only, the modules would stop `rm -r build`.
  GOFLAGS="$(go env GOFLAGS) -modcacherw" && export GOFLAGS
  cd go && go generate && go run . "$address"
}

run_node() {
  cd node && npm ci --ignore-scripts --no-audit --no-fund >&2 && node main.js "$address"
}

run_java() {
  cd java && mvn --batch-mode --quiet -Dmaven.repo.local="$work/cache/maven" \
    compile exec:java -Dexec.args="$address"
}

run_grpcurl() { ./grpcurl.sh "$address"; }

# near LABEL TRUTH TOLERANCE: whether the input has such a "LABEL: VALUE nats".
near() {
  LC_ALL=C awk -v label="$1:" -v truth="$2" -v tolerance="$3" '
    $1 == label && $2 ~ /^[0-9.]+$/ && ($2 - truth)^2 < tolerance^2 { found = 1 }
    END { exit !found }'
}

failed=0
fail() {
  echo "FAILED $*" >&2
  failed=1
}

# check EXAMPLE UPLOADED_TRUTH PROGRAM...
check() {
  local name=$1 truth=$2 program output
  for program in "${@:3}"; do
    if ! command -v "$program" >/dev/null; then
      echo "==> $name: skipped, since $program is not installed"
      return
    fi
  done
  echo "==> $name"
  if ! output=$("run_$name" 2>"$work/$name.log"); then
    echo "$output" | cat - "$work/$name.log" >&2
    fail "$name: it did not build or run"
    return
  fi
  echo "$output"
  near inline "$gaussian_2d" "$inline_tolerance" <<<"$output" ||
    fail "$name: inline is not within $inline_tolerance of $gaussian_2d"
  near uploaded "$truth" "$uploaded_tolerance" <<<"$output" ||
    fail "$name: uploaded is not within $uploaded_tolerance of $truth"
  grep -Eq "$refusal" <<<"$output" || fail "$name: no line matches $refusal"
}

# The tools write beside the source, so they get a copy of it.
rm -rf "$work/source"
mkdir -p "$work/source/client"
cp -R proto "$work/source"
cp -R client/examples "$work/source/client"
cd "$work/source/client/examples"

scratch=$(mktemp -d "$work/server.XXXXXX")
mkfifo "$scratch/ready"
graphinfo-server --listen 127.0.0.1:0 --state-dir "$scratch/state" \
  >"$scratch/ready" 2>"$work/server.log" &
server=$!
trap 'kill $server && wait $server || true; rm -rf "$scratch"' EXIT
read -r _ _ address <"$scratch/ready" || { cat "$work/server.log" >&2 && exit 1; }
GRAPHINFO_TOKEN=$(graphinfo-server token add examples --state-dir "$scratch/state")
export GRAPHINFO_TOKEN

check go "$gaussian_3d" go protoc
check node "$gaussian_3d" node npm
check java "$gaussian_3d" javac mvn
check grpcurl "$square" grpcurl jq
exit "$failed"
