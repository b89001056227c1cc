#!/bin/sh
# `npm test [-- PATH... [FLAGS OF bun test]]`: installs what is missing, then runs the tests on the project's own Bun.
set -eu
checkout=$(readlink -f -- "$(dirname -- "$0")/..")
. "$checkout/scripts/rig.sh"
exec "$bun" "$checkout/scripts/run-tests.ts" "$@"
