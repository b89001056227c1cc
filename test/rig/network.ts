/** The words that run a command with only loopback. Undefined where this machine does not allow it. */
export function loopbackOnly(): string[] | undefined {
  const enter = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec env npm_config_offline=true "$@"';
  const prefix = ["unshare", process.getuid?.() === 0 ? "-n" : "-rn", "sh", "-c", enter, "sh"];
  return Bun.which("unshare") && Bun.spawnSync([...prefix, "true"]).success ? prefix : undefined;
}
