import { lstatSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, readText } from "../../src/os/files.ts";

// A stamp lets bin/rimz tell with one `find` that a build is not stale.
// Its time is the sources' newest change time: npm, tar and `cp -p` all put back older modification times.
// Its first line is one source file's inode: moving another package into place changes no time inside it.
// Its second line is a hash of all the change times, which settles what `find` only suspects.

const SOURCES = ["src", "bin", "package.json", "tsconfig.json", "node_modules/.package-lock.json"];

function changeTimes(path: string): number[] {
  return (
    ifPresent(() => {
      const stats = lstatSync(path);
      const children = stats.isDirectory() ? readdirSync(path).sort() : [];
      return [stats.ctimeMs, ...children.flatMap((name) => changeTimes(join(path, name)))];
    }) ?? []
  );
}

function survey(source: string): { text: string; changed: number } {
  const times = SOURCES.flatMap((name) => changeTimes(join(source, name)));
  const inode = statSync(join(source, "bin/find-bun"), { bigint: true }).ino;
  // After the clock was set back, a stamp in the future would hide every edit until then.
  return { text: `${inode}\n${Bun.hash(times.join())}\n`, changed: Math.min(Math.max(...times), Date.now()) };
}

function date(stamp: string, changed: number): void {
  // One millisecond more covers the rounding of nanoseconds.
  utimesSync(stamp, new Date(), (changed + 1) / 1000);
}

/** Whether the sources are still those of the build. If so, its stamp is dated so that bin/rimz sees that too. */
export function renewStamp(build: string, source: string): boolean {
  const { text, changed } = survey(source);
  if (readText(join(build, "stamp")) !== text) return false;
  date(join(build, "stamp"), changed);
  return true;
}

/** Comes before the sources are read, so that any edit which the compiler misses is later than the stamp. */
export async function writeStamp(build: string, source: string): Promise<void> {
  const { text, changed } = survey(source);
  writeFileSync(join(build, "stamp"), text);
  date(join(build, "stamp"), changed);
  // An edit in the same tick of the file system's clock gets the same change time, so let that tick pass.
  const tick = changed % 1000 === 0 ? 2000 : 25;
  await Bun.sleep(Math.max(0, changed + tick - Date.now()));
}
