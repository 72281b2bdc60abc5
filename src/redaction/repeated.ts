import { isSecret } from './is-secret.ts';
import { findSecretSpans } from './patterns.ts';
import { REDACTED } from './spans.ts';

const MIN_SECRET_LENGTH = 8;
/** Each secret costs a search of every text. */
const MAX_SECRETS = 200;
const SECRET_REQUEST_REGEX = /\b(?:pass(?:word|phrase|code)|token|api key|secret)\b[^\n]{0,120}$/i;

/** A word such as `postgres` may be a password in one place, but must not be redacted everywhere. */
function isSecretInAnyContext(text: string): boolean {
  return text.length >= MIN_SECRET_LENGTH && !/\s/.test(text) && isSecret({ text, quote: '' }, 'password', 'prose');
}

export function findDistinctiveSecrets(text: string): string[] {
  return findSecretSpans(text)
    .map(([start, end]) => text.slice(start, end))
    .filter(isSecretInAnyContext);
}

/** Whether the user replied with one password-like word just after the agent asked for a password or a key. */
export function isSecretAnswer(question: string, answer: string): boolean {
  return isSecretInAnyContext(answer) && SECRET_REQUEST_REGEX.test(question.trim());
}

/** Redacts every occurrence of these secrets, whatever the context. */
export function redactAllOccurrences(texts: string[], secrets: string[]): string[] {
  const longestFirst = [...new Set(secrets)].slice(0, MAX_SECRETS).sort((a, b) => b.length - a.length);
  return texts.map((text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text));
}
