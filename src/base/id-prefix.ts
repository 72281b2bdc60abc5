export const MIN_ID_PREFIX_LENGTH = 4;

export function matchesIdOrPrefix(id: string, reference: string): boolean {
  return id === reference || (reference.length >= MIN_ID_PREFIX_LENGTH && id.startsWith(reference));
}
