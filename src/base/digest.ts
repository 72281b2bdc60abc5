import { hash } from 'node:crypto';

/** A 64-bit name for some text that gives the text itself away to nobody. */
export function digest(...parts: (string | number | null)[]): string {
  return hash('sha256', parts.join('\u0000')).slice(0, 16);
}
