export function addToGroup<Item, Key>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** Groups in order of first appearance. `Map.groupBy` needs Node 21. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) addToGroup(groups, keyOf(item), item);
  return groups;
}

/** The most frequent value that is not null; the earliest wins a tie. */
export function mostCommon<Value>(values: (Value | null)[]): Value | null {
  const groups = [...groupBy(values, (value) => value)].filter(([value]) => value !== null);
  return groups.sort((a, b) => b[1].length - a[1].length)[0]?.[0] ?? null;
}

/** Splits into at most `maxParts` consecutive chunks of nearly equal length. */
export function splitEvenly<Item>(items: Item[], maxParts: number): Item[][] {
  const count = Math.min(maxParts, items.length);
  const boundary = (part: number): number => Math.floor((part * items.length) / count);
  return Array.from({ length: count }, (_, part) => items.slice(boundary(part), boundary(part + 1)));
}
