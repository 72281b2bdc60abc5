import { isCommonWord, isPronounceable, splitIdentifier } from './words.ts';

const MIN_RANDOM_LENGTH = 8;
const MAX_WORD_LENGTH = 15;
/** These count as words although they have digits or no vowel. */
const TECH_ABBREVIATION_REGEX = /e2e|k8s|i18n|a11y|sha\d{1,3}|(?:base|b|x)64|ed25519|utf8|oauth2|web3|x509|https?/gi;

export function hasUuid(value: string): boolean {
  return /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i.test(value);
}

/** Whether a value looks generated rather than made of words. */
export function looksRandom(value: string): boolean {
  if (value.length < MIN_RANDOM_LENGTH) return false;
  if (value.match(/[\da-f]{16,}/gi)?.some((run) => /\d/.test(run)) || hasUuid(value)) return true;
  // A long random part also counts after a prefix of words, as in `service_live_…`.
  const rest = value.replace(TECH_ABBREVIATION_REGEX, 'Term');
  const longParts = rest.match(/[A-Za-z\d]{12,}/g) ?? [];
  return isMostlyGibberish(rest) || longParts.some(isMostlyGibberish);
}

function isMostlyGibberish(value: string): boolean {
  const parts = splitIdentifier(value);
  if (!/[A-Za-z]/.test(value)) return false;
  let [inWords, all, otherParts] = [0, 0, 0];
  for (const part of parts) {
    all += part.length;
    if (part.length <= MAX_WORD_LENGTH ? isPronounceable(part) : isCommonWord(part)) inWords += part.length;
    else otherParts++;
  }
  const numbersInside = value.match(/[A-Za-z]\d+(?=[A-Za-z])/g)?.length ?? 0;
  if (numbersInside >= 2 || otherParts >= 4) return inWords < (all < 3.5 * parts.length ? 0.85 : 0.6) * all;
  // A word with a date, such as `report-2024-01`, has few letters but is not random.
  const digits = numbersInside === 0 ? value.replace(/\D/g, '').length : 0;
  return inWords < 0.5 * (all - digits);
}

/** Detects a password manager's mix of cases and symbols, which can happen to start like a call or a variable. */
export function looksLikeGeneratedPassword(value: string): boolean {
  if (value.length < 10 || !/[a-z]/.test(value) || !/[A-Z]/.test(value) || /[\s"']/.test(value)) return false;
  const parts = splitIdentifier(value);
  return parts.length >= 5 && parts.join('').length < 2.6 * parts.length && isMostlyGibberish(value);
}

/** Whether a value has the digits or symbols that people add to a password. */
export function hasPasswordCharacterMix(value: string): boolean {
  return /\p{L}/u.test(value) && /\d|[!@#$%^&*+=~?]./.test(value) && !/^[\w.+-]+@[\w-]+(?:\.[a-z]{2,})+$/.test(value);
}
