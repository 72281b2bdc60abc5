import { findSecretsInCommands } from './commands.ts';
import { findSecretsByContext } from './contexts.ts';
import { findSecretsByName } from './named-values.ts';
import { findPrivateKeys } from './private-keys.ts';
import { redactSpans, type Span } from './spans.ts';
import { findSecretsInMarkdownTables, findSecretsInSqlInserts } from './tables.ts';
import { findKnownFormatTokens } from './token-shapes.ts';
import { findSecretsInUrls } from './urls.ts';

const SECRET_FINDERS: ((text: string) => Span[])[] = [
  findPrivateKeys,
  findKnownFormatTokens,
  findSecretsInUrls,
  findSecretsByName,
  findSecretsInCommands,
  findSecretsByContext,
  findSecretsInMarkdownTables,
  findSecretsInSqlInserts,
];
const MAX_PASSES = 6;

export function findSecretSpans(text: string): Span[] {
  return SECRET_FINDERS.flatMap((find) => find(text));
}

/**
 * Redacts secrets that are recognised by name, context or shape, and keeps line breaks. Hooks call this, so it must not
 * import anything that is slow to load.
 */
export function redactSecrets(text: string): string {
  let redacted = text;
  // A redaction can change how the text next to it is parsed, so repeat until nothing is found.
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const spans = findSecretSpans(redacted);
    if (spans.length === 0) return redacted;
    redacted = redactSpans(redacted, spans);
  }
  // Only crafted input gets here. Redacting all of it keeps the time linear and the function idempotent.
  return redactSpans(redacted, [[0, redacted.length]]);
}
