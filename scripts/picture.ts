// Draws the README's picture: `rimz demo` in a real tmux, as a terminal shows it.
import { join } from "node:path";
import { CHECKOUT, Sandbox } from "../test/rig/sandbox.ts";
import { Terminal } from "../test/rig/terminal.ts";
import { screenToSvg } from "./picture/svg.ts";

await using sandbox = new Sandbox();
const terminal = new Terminal(sandbox, [sandbox.rimz, "demo"], { cols: 124, rows: 31 });
await terminal.shows(/Its agents are scripted/);
// tmux's stock status line would put this machine's name and the time in the picture.
terminal.type("\x02:set status-right ''\r");
await terminal.shows(/! migrate/);
await terminal.click(/Drop the old/);
await terminal.shows(/▌\? rates[\s\S]*migrate !/);
await Bun.write(join(CHECKOUT, "docs/room.svg"), screenToSvg(terminal.emulator));
terminal.type("\x02d");
await terminal.process.exited;
console.log("wrote docs/room.svg");
