// Draws the README's picture: `rimz demo` in a real tmux, as a terminal shows it.
import { join } from "node:path";
import { CHECKOUT, Sandbox } from "../test/rig/sandbox.ts";
import { Terminal } from "../test/rig/terminal.ts";
import { until } from "../test/rig/wait.ts";
import { screenToSvg } from "./picture/svg.ts";

await using sandbox = new Sandbox();
const attach = (await sandbox.ok(["demo", "--print"])).trim().split("\n").at(-1) as string;
const tmux = (command: string) => sandbox.run(["sh", "-c", attach.replace(/attach-session.*/, command)]);
// tmux's stock status line would put this machine's name and the time in the picture.
await tmux("set -g status-right ''");
const terminal = new Terminal(sandbox, ["sh", "-c", attach], { cols: 124, rows: 31 });
await terminal.shows(/! migrate/);
await terminal.click(/Drop the old/);
await terminal.shows(/▌\? rates[\s\S]*migrate !/);
await Bun.write(join(CHECKOUT, "docs/room.svg"), screenToSvg(terminal.emulator));
await tmux("kill-server");
await until("the demo to remove itself", () => sandbox.processes().length === 0);
console.log("wrote docs/room.svg");
