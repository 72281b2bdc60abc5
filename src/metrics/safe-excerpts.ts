import { firstChars, lastChars, oneLine, truncate } from '../base/excerpt.ts';
import { redactLines } from '../redaction/redact.ts';
import { findDistinctiveSecrets, isSecretAnswer, redactAllOccurrences } from '../redaction/repeated.ts';
import type { SessionMetrics } from './schema.ts';
import { rewriteSessionText } from './transcript-text.ts';

/**
 * Extra characters that redaction sees past the excerpt, so that truncation cannot leave an unrecognisable half of a
 * secret.
 */
const REDACTION_MARGIN_CHARS = 300;

/** Cuts all transcript text to one-line excerpts with secrets redacted. */
export async function withRedactedExcerpts(metrics: SessionMetrics): Promise<SessionMetrics> {
  // File names and commands repeat often, so each distinct text is redacted only once.
  const windows = new Map<string, string>();
  rewriteSessionText(metrics, (text, limit, keep) => {
    const key = `${limit} ${text}`;
    const cut = keep === 'end' ? lastChars : firstChars;
    if (!windows.has(key)) windows.set(key, cut(oneLine(cut(text, 8 * limit)), limit + REDACTION_MARGIN_CHARS));
    return text;
  });
  const texts = [...windows.values()];
  const lines = await redactLines(texts);
  const answers = (metrics.turns ?? []).flatMap(({ message, text }) =>
    message && isSecretAnswer(message.previous_reply, text.trim()) ? text.trim() : [],
  );
  const foundSecrets = texts.filter((text, at) => text !== lines[at]).flatMap(findDistinctiveSecrets);
  const redacted = redactAllOccurrences(lines, [...answers, ...foundSecrets]);
  const byText = new Map([...windows.keys()].map((key, at) => [key, redacted[at] ?? '']));
  return rewriteSessionText(metrics, (text, limit, keep) => {
    const safe = byText.get(`${limit} ${text}`) ?? '';
    return keep === 'end' && safe.length > limit ? `…${lastChars(safe, limit - 1)}` : truncate(safe, limit);
  });
}
