import { log } from "../../os/log.ts";
import { claimMachineSweep } from "../../upkeep/daily.ts";
import { collect } from "../../upkeep/gc/gc.ts";
import { defineCommand } from "../command.ts";
import { orderOf } from "../upkeep/gc.ts";
import { sweepLines } from "../upkeep/gc-report.ts";

export const command = defineCommand({
  summary: "The `gc` that an open room runs once a day. Its report goes to the server's log",
  hidden: true,
  async run(_, context) {
    const { env, out } = context;
    const ofRoom = orderOf({ dryRun: false, all: false }, context);
    const order = { ...ofRoom, all: claimMachineSweep(ofRoom.removal.home) };
    log("the daily sweep begins");
    out.print(sweepLines(await collect(order, () => {}), order, env));
  },
});
