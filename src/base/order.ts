import { once } from './once.ts';

const getCollator = once(() => new Intl.Collator('en', { numeric: true }));

/** Natural sort order: 2.10 comes after 2.9. */
export function compareNatural(a: string, b: string): number {
  return getCollator().compare(a, b);
}

/** `direction` is 1 for ascending and -1 for descending. Nulls sort last either way. */
export function nullsLastComparator<Item>(
  valueFor: (item: Item) => number | string | null,
  direction: number,
): (a: Item, b: Item) => number {
  return (a, b) => {
    const [first, second] = [valueFor(a), valueFor(b)];
    if (first === null || second === null) return Number(first === null) - Number(second === null);
    return direction * (typeof first === 'number' ? first - Number(second) : compareNatural(first, String(second)));
  };
}
