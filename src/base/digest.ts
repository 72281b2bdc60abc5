import { createHash } from 'node:crypto';

/** A 64-bit name for some text that gives the text itself away to nobody. */
export function digest(...parts: (string | number | null)[]): string {
  return createHash('sha256').update(parts.join('\u0000')).digest('hex').slice(0, 16);
}
