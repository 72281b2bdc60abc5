/** Compares plain objects and arrays by content. Several times faster than `isDeepStrictEqual`, which handles more. */
export function isSameValue(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, at) => isSameValue(item, b[at]));
  return countExtraFields(a, b) === 0;
}

/** How many more fields `whole` has than `part`. Null unless it has all those of `part`, with the same values. */
export function countExtraFields(whole: object, part: object): number | null {
  let extra = 0;
  for (const key in part) {
    const value = whole[key as keyof object];
    if (!isSameValue(value, part[key as keyof object]) || (value === undefined && !(key in whole))) return null;
    extra--;
  }
  for (const _ in whole) extra++;
  return extra;
}
