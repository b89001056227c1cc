const ADJECTIVES = (
  "agile amber bold brave breezy bright brisk calm candid cheery civil clear clever cosy crisp dapper deft dusky eager early " +
  "fair fancy fleet fond frank fresh gentle glad golden grand handy hardy hearty humble jolly keen kind lively lucid lucky " +
  "mellow merry mild modest neat nimble noble plucky proud quick quiet rosy sage sleek snug spry steady sunny swift tidy " +
  "vivid warm wise witty"
).split(" ");

const NOUNS = (
  "badger beaver bison camel cobra condor crane cricket dingo dolphin dove eagle egret elk falcon ferret finch fox gecko gibbon " +
  "goose hare hawk heron ibex ibis jackal koala lark lemur llama lynx magpie marten mole moose moth newt ocelot orca " +
  "osprey otter owl panda puffin quail raven robin salmon seal shrew sparrow stoat stork swan tapir tern tiger toad trout " +
  "vole walrus wren yak"
).split(" ");

/** A name that `isTaken` allows, with a noun that no live agent has where one is left, so that the noun alone resolves. */
export function petName(
  isTaken: (name: string) => boolean,
  liveNouns: ReadonlySet<string>,
  random = Math.random,
): string {
  const unused = NOUNS.filter((noun) => !liveNouns.has(noun));
  const pick = (words: string[]): string => words[Math.floor(random() * words.length)] as string;
  for (let attempt = 0; ; attempt++) {
    const noun = pick(attempt < 20 && unused.length > 0 ? unused : NOUNS);
    // Records are kept for good, so a busy room runs out of pairs.
    const name = `${pick(ADJECTIVES)}${attempt < 40 ? "" : 2 + Math.floor(random() * attempt * 10)}-${noun}`;
    if (!isTaken(name)) return name;
  }
}

export function nounOf(name: string): string {
  return name.slice(name.indexOf("-") + 1);
}
