/** As `map`, but each call ends before the next one starts. */
export async function mapInTurn<Item, Result>(
  items: readonly Item[],
  resultOf: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const [index, item] of items.entries()) results.push(await resultOf(item, index));
  return results;
}
