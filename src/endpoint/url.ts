/** For showing an address, whose query can hold a key. */
export function withoutQuery(url: string): string {
  return url.replace(/\?.*/, '');
}
