/** Like `flatMap` for a function that returns lists. V8 runs `flatMap` about ten times more slowly. */
export function concatMap<Item, Part>(
  items: readonly Item[],
  partsOf: (item: Item, at: number) => readonly Part[],
): Part[] {
  const all: Part[] = [];
  items.forEach((item, at) => {
    for (const part of partsOf(item, at)) all.push(part);
  });
  return all;
}
