import { dirname, join } from "node:path";
import { writeFileSync } from "atomically";
import * as v from "valibot";
import { errorCode, UserError } from "../os/errors.ts";
import { makeDirectory, readText, removeFile } from "../os/files.ts";
import { type Env, rimzHome } from "../os/paths.ts";

/** One thing that this machine remembers about each project, in a file of its own. */
function recordOf<Schema extends v.GenericSchema>(name: string, schema: Schema) {
  type Content = v.InferOutput<Schema>;
  const path = (root: string, env: Env): string =>
    join(rimzHome(env), "trust", `${Bun.SHA256.hash(root, "hex").slice(0, 24)}.${name}.json`);
  return {
    path,
    /** A record that cannot be understood is none, and so grants nothing. */
    read(root: string, env: Env): Content | undefined {
      const file = path(root, env);
      try {
        return v.parse(schema, JSON.parse(readText(file) ?? ""));
      } catch {
        return undefined;
      }
    },
    /** Undefined removes the record. */
    write(root: string, env: Env, content: Content | undefined): void {
      const file = path(root, env);
      try {
        makeDirectory(dirname(file));
        if (content === undefined) removeFile(file);
        else writeFileSync(file, `${JSON.stringify({ root, ...(content as object) }, null, 2)}\n`, { mode: 0o600 });
      } catch (cause) {
        throw new UserError("failed", `cannot write ${file} (${errorCode(cause)})`, {
          fix: "check that its directory is writable, and that the disk has room",
          cause,
        });
      }
    },
  };
}

const GRANT = v.object({
  hash: v.string(),
  grantedAt: v.string(),
  /** What was granted is kept, to show later what has changed. */
  text: v.string(),
  prompts: v.array(v.tuple([v.string(), v.nullable(v.string())])),
});

export type Grant = v.InferOutput<typeof GRANT>;

export const grants = recordOf("grant", GRANT);

/** The offers that were turned down: one version of the config, and the kinds of agent for the folder. */
export const declines = recordOf("declined", v.object({ hash: v.optional(v.string()), kinds: v.array(v.string()) }));
