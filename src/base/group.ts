export function addTo<Item, Key>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** Groups in order of first appearance. `Map.groupBy` needs Node 21. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

/** The most frequent value that is not null; the earliest wins a tie. */
export function commonest<Value>(values: (Value | null)[]): Value | null {
  const groups = [...groupBy(values, (value) => value)].filter(([value]) => value !== null);
  return groups.sort((a, b) => b[1].length - a[1].length)[0]?.[0] ?? null;
}

/** At most `most` runs of neighbouring items, as equal in length as can be. */
export function inParts<Item>(items: Item[], most: number): Item[][] {
  const count = Math.min(most, items.length);
  const edge = (part: number): number => Math.floor((part * items.length) / count);
  return Array.from({ length: count }, (_, part) => items.slice(edge(part), edge(part + 1)));
}
