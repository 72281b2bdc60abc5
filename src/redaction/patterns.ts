import { findInCommands } from './commands.ts';
import { findByContext } from './contexts.ts';
import { findNamedValues } from './named-values.ts';
import { findPrivateKeys } from './private-keys.ts';
import { redactSpans, type Span } from './spans.ts';
import { findInInserts, findInTables } from './tables.ts';
import { findTokenShapes } from './token-shapes.ts';
import { findInUrls } from './urls.ts';

const FINDERS: ((text: string) => Span[])[] = [
  findPrivateKeys,
  findTokenShapes,
  findInUrls,
  findNamedValues,
  findInCommands,
  findByContext,
  findInTables,
  findInInserts,
];
const MAX_PASSES = 6;

export function secretSpans(text: string): Span[] {
  return FINDERS.flatMap((find) => find(text));
}

/**
 * Redacts secrets that are recognised by name, context or shape, and keeps line breaks. Hooks call this, so it must not
 * import anything that is slow to load.
 */
export function redactPatterns(text: string): string {
  let redacted = text;
  // A redaction can change how the text next to it is parsed, so repeat until nothing is found.
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const spans = secretSpans(redacted);
    if (spans.length === 0) return redacted;
    redacted = redactSpans(redacted, spans);
  }
  // Only crafted input gets here. Redacting all of it keeps the time linear and the function idempotent.
  return redactSpans(redacted, [[0, redacted.length]]);
}
