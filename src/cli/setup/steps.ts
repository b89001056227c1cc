import type { Judged } from "../../config/check.ts";
import { writeTemplates } from "../../config/init.ts";
import { declarationOf } from "../../config/keys.ts";
import { placeOf } from "../../config/places.ts";
import { refuseErrors } from "../../config/problem.ts";
import { type Refreshed, refreshFiles } from "../../config/refresh.ts";
import { missingFiles, TEMPLATE_FILES } from "../../config/template.ts";
import { clip } from "../../config/values.ts";
import { UserError } from "../../os/errors.ts";
import { type Env, tilde } from "../../os/paths.ts";
import { plural } from "../../term/format.ts";
import { refuseAgent } from "../config/user-only.ts";
import { writtenLine } from "../config/written.ts";
import type { Context } from "../context.ts";
import { offerHooks } from "../hooks/offer.ts";
import { askQuestions, QUESTIONS } from "./questions.ts";
import { printReport } from "./report.ts";

export async function setUp(configOnly: boolean, context: Context): Promise<void> {
  const { env, out, interactive } = context;
  const lacking = await printReport(context);
  if (!configOnly && !interactive) {
    return out.note([
      "Nothing was changed, because this is no terminal. To write the settings files: rimz setup --config-only",
      ...(lacking > 0 ? [`To add the hooks of ${plural(lacking, "agent")}: rimz hooks install`] : []),
    ]);
  }
  await refuseAgent(context, "rewrite the settings, which hold its own limits");
  out.print("");
  if (configOnly) return merge(context);

  const { ask } = await import("../hooks/ask.ts");
  const keep = missingFiles(env).length === TEMPLATE_FILES.length || (await ask("Keep your current config?", true));
  if (keep === undefined) throw new UserError("canceled", "setup was canceled", { fix: "nothing was changed" });
  if (keep) merge(context);
  else out.print(writeTemplates(env, { force: true }).map((written) => writtenLine("wrote", written, env)));
  await offerHooks(context);
  if (!(await askQuestions(QUESTIONS, context))) {
    throw new UserError("canceled", "setup was canceled", { fix: "the answers before this one are saved" });
  }
  out.note("Done. Run `rimz` in a project to open its room.");
}

function merge({ env, out }: Context): void {
  const files = refreshFiles(env);
  out.print(files.flatMap((file) => describe(file, env)));
  refuseErrors(files.flatMap((file) => (file.outcome === "refused" ? file.problem : [])));
}

function describe(refreshed: Refreshed, env: Env): string[] {
  switch (refreshed.outcome) {
    case "wrote":
      return [writtenLine("wrote", refreshed, env)];
    case "current":
      return [`left ${tilde(refreshed.file, env)} as it is: it is up to date`];
    case "refused":
      return [`left ${tilde(refreshed.file, env)} as it is: it needs mending`];
    case "merged": {
      const { added, dropped } = refreshed;
      return [
        writtenLine("merged", refreshed, env),
        ...(added.length > 0 ? [`  added ${plural(added.length, "key")} as comments`] : []),
        ...dropped.map((judged) => `  dropped ${clip(judged.key)}: ${whyDropped(judged)}`),
      ];
    }
  }
}

function whyDropped({ key, verdict }: Judged): string {
  if (verdict === "invalid") return `it must be ${declarationOf(key)?.kind.expected ?? "a table"}`;
  return declarationOf(key) ? `it belongs in ${placeOf(key).file}.toml` : "unknown key";
}
