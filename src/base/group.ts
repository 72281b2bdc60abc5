/** Groups in order of first appearance. `Map.groupBy` needs Node 21. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The most frequent value that is not null; the earliest wins a tie. */
export function commonest<Value>(values: (Value | null)[]): Value | null {
  const groups = [...groupBy(values, (value) => value)].filter(([value]) => value !== null);
  return groups.sort((a, b) => b[1].length - a[1].length)[0]?.[0] ?? null;
}
