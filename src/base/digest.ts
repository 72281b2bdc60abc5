import { hash, randomUUID } from 'node:crypto';

export const SHORT_ID_LENGTH = 8;

/** A 64-bit hash, for ids that must not reveal the text they come from. */
export function digest(...parts: (string | number | null)[]): string {
  return hash('sha256', parts.join('\u0000')).slice(0, 16);
}

export function isUuid(id: string): boolean {
  return /^[0-9a-f]{8}-[0-9a-f]{4}-/.test(id);
}

export function newIdAndTime(): { id: string; at: string } {
  return { id: digest(randomUUID()), at: new Date().toISOString() };
}

export function shortenDigest(id: string): string {
  return id.slice(0, SHORT_ID_LENGTH);
}

/** The first 48 bits of a digest, which SQLite and typed arrays hold more compactly than text. */
export function toHashNumber(digest: string): number {
  return Number.parseInt(digest.slice(0, 12), 16);
}
