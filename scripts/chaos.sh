#!/bin/sh
# `npm run chaos [-- --seed N --minutes M]`
set -eu
checkout=$(readlink -f -- "$(dirname -- "$0")/..")
. "$checkout/scripts/rig.sh"
exec "$bun" "$checkout/scripts/chaos.ts" "$@"
