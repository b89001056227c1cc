#!/bin/sh
# `npm run bench [-- [--quick] NAME...]`: installs what is missing, then measures. See docs/performance.md.
set -eu
checkout=$(readlink -f -- "$(dirname -- "$0")/..")
[ "$(uname -sm)" = "Linux x86_64" ] || {
  printf 'error: the benchmark reads /proc and runs a peer that is pinned to one platform\n  run it on x86-64 Linux\n' >&2
  exit 1
}
. "$checkout/scripts/rig.sh"
node "$checkout/scripts/install.mjs" "$checkout/bench/peers"
exec "$bun" "$checkout/bench/isolate.ts" "$@"
