import { isFalsePositive } from './false-positives.ts';
import { mentionsSecret, type SecretKind } from './names.ts';
import { hasPasswordCharacterMix, hasUuid, looksLikeGeneratedPassword, looksRandom } from './randomness.ts';
import type { CandidateValue } from './values.ts';
import { isCommonWord, splitIdentifier } from './words.ts';

/**
 * Where a value appears, which decides what else it could be. A `literal`, such as a string or a shell assignment, is
 * always data. A `setting` such as `name: value` may also be a type or a variable. In `prose` it may be any word.
 */
export type ValuePosition = 'literal' | 'setting' | 'prose';

const MIN_RANDOM_LENGTH = 12;
const SENTENCE_LIKE_REGEX =
  /^[A-Z][a-z]+ (?!\S*\d)|^\W|[:,.] |\s$|\b(?:is|are|must|should|cannot|not|required|invalid|missing|expired|your|enter|please|or|for|to)\b/;
/** Markdown emphasis, the next assignment, a remark in brackets, `file:line`, an issue number or `user@host`. */
const HARMLESS_PROSE_TOKEN_REGEX =
  /^\*|\*\*$|^[A-Za-z_.-]+=(?!=*$)|^[([]|\.[a-z]{1,4}:\d|^[A-Z]{2,5}-\d{1,5}$|^#\d+$|^v?\d+\.\d|^L\d+-\d+$|^\w+@[\d.]{7,}$/;
const SHORT_HASH_REGEX = /^(?=.*[a-f])[\da-f]{7,12}$/;
const UPPER_SNAKE_CASE_REGEX = /^[A-Z]+\d?(?:_[A-Z]+\d?)+$/;
const MULTI_WORD_IDENTIFIER_REGEX = /^_?[a-z]+(?:[A-Z][a-z]*|_[a-z]+)+\d?$|^(?:[A-Z][a-z]+){2,}$/;

export function isSecret(
  { text, quote }: Pick<CandidateValue, 'text' | 'quote'>,
  kind: SecretKind,
  position: ValuePosition,
): boolean {
  if (text.length < 3 || isFalsePositive(text, quote !== '' && quote !== '`')) return false;
  if (text.includes(' ')) return isPassphrase(text, kind, position);
  if (kind !== 'possible' && looksLikeGeneratedPassword(text) && !/^[A-Z_]{4,}=/.test(text)) return true;
  if (position === 'prose' && HARMLESS_PROSE_TOKEN_REGEX.test(text)) return false;
  if (kind === 'key') return looksRandom(text);
  if (kind === 'possible') return text.length >= MIN_RANDOM_LENGTH && !hasUuid(text) && hasRandomPart(text);
  if (kind === 'token' && position === 'prose' && SHORT_HASH_REGEX.test(text)) return false;
  if (looksRandom(text)) return true;
  if (/^[\d-]+$/.test(text)) return isSecretNumber(text, kind, position);
  if (
    UPPER_SNAKE_CASE_REGEX.test(text) ||
    (position !== 'literal' && MULTI_WORD_IDENTIFIER_REGEX.test(text) && mentionsSecret(text))
  )
    return false;
  if (hasPasswordCharacterMix(text))
    return position === 'literal' || (text.length >= 6 && !isHyphenatedWords(text, kind));
  if (position === 'prose' || (/[^\p{L}_!-]/u.test(text) && position !== 'literal') || isCommonWord(text)) return false;
  if (kind === 'token')
    return position === 'literal' && text.length >= 6 && !(mentionsSecret(text) && splitIdentifier(text).length > 1);
  return (
    position === 'literal' || (text.length >= 4 && /^[ -~]+$/.test(text) && !MULTI_WORD_IDENTIFIER_REGEX.test(text))
  );
}

/** Identifiers such as `user:42:cart` or `build-linux-x64-v2` have no long part that looks random on its own. */
function hasRandomPart(text: string): boolean {
  if (/^[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){3,}$/.test(text)) return true;
  return (
    (text.match(/[^\s_:.,/-]{10,}/g) ?? []).some(looksRandom) ||
    (/^[\w+/=-]{20,}$/.test(text) && /[a-z][A-Z].*\d|\d.*[a-z][A-Z]/.test(text) && looksRandom(text))
  );
}

function isSecretNumber(text: string, kind: SecretKind, position: ValuePosition): boolean {
  if (position === 'prose') return kind === 'password' && text.length >= 6;
  return text.length >= (kind === 'password' ? 4 : 6);
}

/** Such as `release-v2-notes`. */
function isHyphenatedWords(text: string, kind: SecretKind): boolean {
  return kind === 'token' && /^[a-z]+(?:[_-](?:[a-z]+\d?|\d))+$/i.test(text);
}

function isPassphrase(text: string, kind: SecretKind, position: ValuePosition): boolean {
  if (kind !== 'password' && (kind !== 'token' || position !== 'literal')) return false;
  return (
    !SENTENCE_LIKE_REGEX.test(text) && !/[=(){}<>|]| -/.test(text) && (position !== 'prose' || !mentionsSecret(text))
  );
}
