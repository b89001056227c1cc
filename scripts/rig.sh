# Sourced, with $checkout set: installs and compiles what test/rig needs, and sets $bun.
node "$checkout/scripts/install.mjs" "$checkout" --dev
node "$checkout/scripts/install.mjs" "$checkout/test/agents"
bun=$(sh "$checkout/bin/find-bun")
# Where test/rig/sandbox.ts looks for the build.
sh "$checkout/bin/compile" "$checkout/node_modules/.cache/rimz-builds"
PATH=${bun%/*}:$PATH
