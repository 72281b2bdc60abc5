import { isSecret } from './is-secret.ts';
import { secretSpans } from './patterns.ts';
import { REDACTED } from './spans.ts';

const MIN_LENGTH = 8;
/** Each secret costs a search of every text. */
const MAX_SECRETS = 200;
const ASKS_FOR_SECRET = /\b(?:pass(?:word|phrase|code)|token|api key|secret)\b[^\n]{0,120}$/i;

/** A word such as `postgres` may be a password in one place, but must not be redacted everywhere. */
function isSecretAnywhere(text: string): boolean {
  return text.length >= MIN_LENGTH && !/\s/.test(text) && isSecret({ text, quote: '' }, 'password', 'prose');
}

export function secretsIn(text: string): string[] {
  return secretSpans(text)
    .map(([start, end]) => text.slice(start, end))
    .filter(isSecretAnywhere);
}

/** Whether the user replied with one password-like word just after the agent asked for a password or a key. */
export function isSecretAnswer(question: string, answer: string): boolean {
  return isSecretAnywhere(answer) && ASKS_FOR_SECRET.test(question.trim());
}

/** Redacts every occurrence of these secrets, whatever the context. */
export function withoutSecrets(texts: string[], secrets: string[]): string[] {
  const longestFirst = [...new Set(secrets)].slice(0, MAX_SECRETS).sort((a, b) => b.length - a.length);
  return texts.map((text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text));
}
