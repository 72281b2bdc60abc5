import { redactSecrets } from './patterns.ts';
import { findSecretlintSpans } from './secretlint.ts';
import { redactSpans } from './spans.ts';

/** Keeps line breaks. The texts are scanned together because each call to secretlint has a fixed cost. */
export async function redactTexts(texts: string[]): Promise<string[]> {
  const redacted = texts.map((text) => redactSecrets(text));
  const content = redacted.join('\n');
  const spans = await findSecretlintSpans(content);
  if (spans.length === 0) return redacted;
  const lines = redactSpans(content, spans).split('\n').values();
  // secretlint's redactions can change what the patterns find. Run them again so that the result is idempotent.
  return redacted.map((text) => redactSecrets(Array.from(text.split('\n'), () => lines.next().value).join('\n')));
}
