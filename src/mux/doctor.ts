import { type Checked, ok, problemOf } from "../os/doctor.ts";
import type { Env } from "../os/paths.ts";
import { findProgram, run } from "../os/run.ts";
import { multiplexer } from "./registry.ts";

export async function checkMultiplexer(name: string | undefined, env: Env): Promise<Checked> {
  const mux = multiplexer(name);
  const binary = findProgram(mux.name, env);
  const version = binary && (await run([binary, "-V"], env)).stdout.trim();
  const finding = await mux.check(env).then(() => ok(`${version}, at ${binary}`), problemOf);
  return {
    findings: [finding],
    facts: {
      backend: mux.name,
      binary: binary ?? null,
      version: version ?? null,
      meets_min_version: finding.state === "ok",
    },
  };
}
