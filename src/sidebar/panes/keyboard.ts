import { closeSync, constants, openSync, readSync } from "node:fs";
import { StdinBuffer } from "@earendil-works/pi-tui/dist/stdin-buffer.js";
import { ifPresent, removeFile } from "../../os/files.ts";
import { log } from "../../os/log.ts";

/** Hears a sidebar's keys and mouse reports, one whole sequence at a time. Undefined until its holder has made the FIFO. */
export function openKeyboard(path: string, hear: (sequence: string) => void): { close(): void } | undefined {
  const fd = ifPresent(() => openSync(path, constants.O_RDWR | constants.O_NONBLOCK));
  if (fd === undefined) return undefined;
  try {
    // What was typed while no server ran was aimed at a screen that has changed since.
    while (readSync(fd, Buffer.allocUnsafe(4096)) > 0);
  } catch {
    // Nothing more is waiting.
  }
  const sequences = new StdinBuffer();
  sequences.on("data", hear);
  const reader = Bun.file(fd).stream().getReader();
  const read = async (): Promise<void> => {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read())
      sequences.process(Buffer.from(chunk.value));
  };
  read()
    .catch((error) => log(`could not read ${path}`, error))
    .finally(() => closeSync(fd));
  return {
    close() {
      sequences.destroy();
      reader.cancel();
      removeFile(path);
    },
  };
}
