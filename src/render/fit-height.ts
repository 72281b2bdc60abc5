/**
 * Lowers the limits one cut at a time, until the output is short enough or no cuts are left. Wrapped text makes the
 * height impossible to know beforehand.
 */
export function fitToHeight<Limits extends object>(
  full: Limits,
  cuts: Partial<Limits>[],
  maxLines: number,
  heightWith: (limits: Limits) => number,
): Limits {
  let limits = full;
  for (const cut of cuts) {
    if (heightWith(limits) <= maxLines) break;
    limits = { ...limits, ...cut };
  }
  return limits;
}
