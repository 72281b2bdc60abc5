import { redactSecrets } from './patterns.ts';
import { findSecretlintSpans } from './secretlint.ts';
import { redactSpans } from './spans.ts';

/** Redacts one-line texts. They are scanned together because each call to secretlint has a fixed cost. */
export async function redactLines(lines: string[]): Promise<string[]> {
  const content = lines.map((line) => redactSecrets(line)).join('\n');
  const spans = await findSecretlintSpans(content);
  if (spans.length === 0) return content.split('\n');
  // secretlint's redactions can change what the patterns find. Run them again so that the result is idempotent.
  return redactSpans(content, spans)
    .split('\n')
    .map((line) => redactSecrets(line));
}
