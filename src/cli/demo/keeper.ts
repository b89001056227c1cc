import type { Multiplexer } from "../../mux/multiplexer.ts";
import type { Env } from "../../os/paths.ts";

const CHECK_SECONDS = 5;
const UNATTENDED_SECONDS = 1800;

/**
 * Starts a shell that removes the demo when told to, when its multiplexer has gone, or when nobody has been attached
 * for a long while. It outlives us, so that a killed terminal leaves nothing behind either.
 */
export function keepDemo(commands: Multiplexer["privateServerCommands"], directories: string[], env: Env) {
  const script = `trap 'left=0' TERM
left=${UNATTENDED_SECONDS}
while [ $left -gt 0 ]; do
  sleep ${CHECK_SECONDS} & wait $! || { kill $!; break; }
  clients=$(${commands.countClients}) || break
  case $clients in *[1-9]*) [ $left = 0 ] || left=${UNATTENDED_SECONDS} ;; *) left=$((left - ${CHECK_SECONDS})) ;; esac
done
${commands.kill}
# The room's server writes its last rows as it sees the session go.
sleep 0.3; rm -rf -- "$@"`;
  const keeper = Bun.spawn(["/bin/sh", "-c", script, "rimz-demo", ...directories], {
    env,
    cwd: "/",
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
  });
  return {
    leave: (): void => keeper.unref(),
    async end(): Promise<void> {
      keeper.kill();
      await keeper.exited;
    },
  };
}
