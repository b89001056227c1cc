import { KEYS, type KeyName } from "../../src/config/keys.ts";
import { keysIn } from "../../src/config/places.ts";
import { LARGEST_FILE_KB } from "../../src/config/read.ts";
import { TEMPLATE_FILES } from "../../src/config/template.ts";
import { tomlValue } from "../../src/config/values.ts";
import { code, fenced, page, table } from "./markdown.ts";

export function configPage(): string {
  return page("src/config/keys.ts", [
    "# Configuration reference",
    "RimZ runs without any settings. To change one, use [`rimz config`](cli.md#rimz-config) or edit the TOML files.",
    fenced("sh", [
      "rimz config set agents.placement tab   # checks the value, and keeps your comments",
      "rimz config get                        # everything in force, defaults included",
      "rimz config init                       # files that explain every key and set none",
    ]),
    "The last part of a dotted name is the key, and the rest is its table. So the first command writes:",
    fenced("toml", ["[agents]", 'placement = "tab"']),
    "## Where the files are",
    "Each file is looked for separately, and `rimz config path` prints the `config.toml` in force.",
    table(
      ["Case", "Directory used"],
      [
        ["`RIMZ_HOME` is set", "`$RIMZ_HOME` alone"],
        ["The file is only in `~/.config/rimz`", "`~/.config/rimz`; `XDG_CONFIG_HOME` is not consulted"],
        [
          "The file is in both `~/.rimz` and `~/.config/rimz`",
          "`~/.rimz`, with a warning, unless that one sets nothing",
        ],
        ["Otherwise", "`~/.rimz`"],
      ],
    ),
    `A file is UTF-8 text of at most ${LARGEST_FILE_KB} KB. It may be a symbolic link, and may have CRLF line ends ` +
      "or a byte-order mark. `rimz config set` keeps all three, and the file's mode.",
    "## When a file is wrong",
    "No mistake keeps a room from opening. Each is reported with its file, its line where it has one, and a fix.",
    table(
      ["Mistake", "Reported as", "Effect"],
      [
        ["Not valid TOML, unreadable or too large", "Error", "Every key of that file has its default"],
        ["A bad value", "Error", "That key alone has its default"],
        ["An unknown key, or a key in the wrong file", "Warning, naming the nearest key", "It is ignored"],
      ],
    ),
    "`rimz config get` exits 1 while any file has an error, and `rimz config set` while the key's own file has one.",
    ...TEMPLATE_FILES.flatMap((file) => [
      `## Keys in ${file}.toml`,
      table(["Key", "Default", "Takes", "Meaning"], keysIn(file).map(row)),
    ]),
  ]);
}

function row(name: KeyName): string[] {
  const { kind, default: value, help } = KEYS[name];
  return [code(name), value === undefined ? "unset" : code(tomlValue(value)), kind.expected, help];
}
