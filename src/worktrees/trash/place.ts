import { join } from "node:path";
import { workspaceId } from "../../room/workspace.ts";

/** Holds a directory for each repository, named by its workspace id. */
export function trashRoot(home: string): string {
  return join(home, "trash");
}

/** Holds a directory for each removed tree of the repository at `root`. */
export function trashOf(home: string, root: string): string {
  return join(trashRoot(home), workspaceId(root));
}
