#!/bin/sh
# `npm test [-- PATH... [FLAGS OF bun test]]`: installs what is missing, then runs the tests on the project's own Bun.
set -eu
checkout=$(readlink -f -- "$(dirname -- "$0")/..")
node "$checkout/scripts/install.mjs" "$checkout" --dev
node "$checkout/scripts/install.mjs" "$checkout/test/agents"
bun=$(sh "$checkout/bin/find-bun")
# Where test/rig/sandbox.ts looks for the build.
sh "$checkout/bin/compile" "$checkout/node_modules/.cache/rimz-builds"
PATH=${bun%/*}:$PATH
exec "$bun" "$checkout/scripts/run-tests.ts" "$@"
