import { expect, test } from "bun:test";
import { split } from "shlex";
import { lookThrough, recognise } from "../../src/fleet/programs.ts";

test.each([
  ["-zsh", "zsh"],
  ["/bin/bash --login", "bash"],
  ["/usr/bin/vim notes", "vim notes"],
  ["env -u A B=1 make -j4", "make -j4"],
  ["sudo -u root timeout -s KILL 5m nice -n 5 cargo test", "cargo test"],
  ["sh -c 'A=1 exec npm run dev'", "npm run dev"],
  ["bash -lc 'make'", "make"],
  ["bash -e ./deploy.sh prod", "deploy.sh prod"],
  ["bash -o pipefail -c 'make all'", "make all"],
  ["bash --rcfile /etc/rc -i", "bash"],
  ["fish -C 'set x 1'", "fish"],
  ["bash ./deploy.sh prod", "deploy.sh prod"],
  ["node --require ./a.js /lib/vite.js dev", "vite dev"],
  ["npx -y -p a tsc", "tsc"],
  ["node", "node"],
  ["constructor x", "constructor x"],
])("%p runs %p", (line, words) => {
  expect(lookThrough(split(line)).join(" ")).toBe(words);
});

test.each([
  ["claude", "claude"],
  ["node /lib/bin/codex.js --model x", "codex"],
  ["/cache/rimz scripted-agent", "scripted"],
  ["rimz agents claude", undefined],
  ["claude --version", undefined],
  ["codex login", undefined],
  ["sh -c claude", undefined],
  ["vim claude", undefined],
])("%p is a session of %p", (line, kind) => {
  expect(recognise(split(line))?.kind).toBe(kind);
});
