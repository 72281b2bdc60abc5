/** Use this when displaying a URL, because its query string can contain a key. */
export function withoutQuery(url: string): string {
  return url.replace(/\?.*/, '');
}
