#!/bin/sh
# `npm start [-- ARGS]`: installs what is missing, then runs this checkout's rimz as if the user had typed it.
set -eu
_rimz_checkout=$(readlink -f -- "$(dirname -- "$0")/..")
node "$_rimz_checkout/scripts/install.mjs" "$_rimz_checkout"
cd "${INIT_CWD:-.}"

# A room hands its environment to every pane, where npm's variables would misdirect the user's own npm and nvm.
if [ -n "${npm_lifecycle_event-}" ]; then
  # npm's additions to PATH come first, and end with this directory.
  PATH=${PATH#*/node-gyp-bin:}
  # npm sets EDITOR to vi for a user who has none.
  [ "${EDITOR-}" != vi ] || unset EDITOR
  unset INIT_CWD NODE COLOR OLDPWD $(env | sed -n 's/^\(npm_[A-Za-z0-9_]*\)=.*/\1/p')
fi

[ $# -gt 0 ] || set -- welcome
exec "$_rimz_checkout/bin/rimz" "$@"
