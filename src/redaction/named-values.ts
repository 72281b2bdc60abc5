import { matchAt, matchEnd } from '../base/matches.ts';
import { isSecret, type ValuePosition } from './is-secret.ts';
import { SECRET_NAME_STEM_REGEX, type SecretKind, secretKindOfName } from './names.ts';
import { looksRandom } from './randomness.ts';
import type { Span } from './spans.ts';
import { ASSIGNMENT_SYNTAXES, type NameMention } from './syntaxes.ts';
import { fullValueSpan, readValueAt } from './values.ts';

const MAX_NAME_LENGTH = 80;
const NAME_CHARACTER_REGEX = /[\w.à-ÿа-яё-]/i;
const REST_OF_NAME_REGEX = /(?:[\wà-ÿа-яё]|[.-]{1,2}(?=\w)){0,80}/iy;
const SECRET_QUERY_PARAM_REGEX = /^(?:key|code|appid)$/i;
/** A name that ends a sentence or is part of a path has no value. */
const VALUE_MAY_FOLLOW_REGEX = /(?![./;]|$)/y;
/** What test runners print after `PASS`. */
const AFTER_TEST_PASS_REGEX = / (?!=)|: (?:test|example|benchmark|fuzz)/iy;
const CHARS_BEFORE_NAME = 48;
const VALUE_LOOKAHEAD_CHARS = 60;
/** Text that may come between `=` and a secret: an Authorization scheme, or the start of a YAML block or a list. */
const VALUE_PREFIX_REGEX =
  /(\\?["'`])?(?:Bearer|Basic|Token|Api-?Key|Bot|Key|OAuth|SSWS|Splunk|Negotiate|NTLM|JWT) (?=\S)|[|>][+-]?\s{1,40}|<!\[CDATA\[|\[ ?(?=\\?["'])/iy;

function expandStemToName(text: string, stem: RegExpExecArray, from: number): NameMention {
  let start = /^[?&]/.test(stem[0]) ? stem.index + 1 : stem.index;
  const earliest = Math.max(from, start - MAX_NAME_LENGTH);
  while (start > earliest && NAME_CHARACTER_REGEX.test(text.charAt(start - 1))) start--;
  // The `n` of an escaped line break is not part of the name after it.
  if (start < stem.index && text.startsWith('\\n', start - 1)) start++;
  const end = matchEnd(stem) + (matchAt(REST_OF_NAME_REGEX, text, matchEnd(stem))?.[0].length ?? 0);
  return { name: text.slice(start, end), before: text.slice(Math.max(0, start - CHARS_BEFORE_NAME), start), end };
}

function findSecretSpanAt(
  text: string,
  at: number,
  kind: SecretKind,
  position: ValuePosition,
  isInQuery: boolean,
): Span | null {
  const prefix = matchAt(VALUE_PREFIX_REGEX, text, at);
  const value = readValueAt(text, prefix ? matchEnd(prefix) : at, isInQuery);
  // In `"token=" + token`, the quote closes the string around the name and does not open a value.
  if (value.quote && /^[,;)\]}]*(?:\s|$)|^,[\w-]*[:=]?$|^[+.] ?\$?[a-z_]+\b/.test(value.text)) return null;
  const valuePosition = prefix ? 'prose' : value.quote && position === 'setting' ? 'literal' : position;
  return isSecret(value, prefix && kind === 'possible' ? 'token' : kind, valuePosition)
    ? fullValueSpan(text, value)
    : null;
}

function findSecretAfterName(text: string, mention: NameMention): Span | null {
  if (!matchAt(VALUE_MAY_FOLLOW_REGEX, text, mention.end)) return null;
  const wordBefore = mention.before.endsWith(' ')
    ? mention.before.slice(mention.before.lastIndexOf(' ', mention.before.length - 2) + 1, -1)
    : '';
  const isInQuery = text[mention.end] === '=' && /[?&]/.test(mention.before.slice(-1));
  const kind =
    isInQuery && SECRET_QUERY_PARAM_REGEX.test(mention.name) ? 'key' : secretKindOfName(mention.name, wordBefore);
  if (!kind || (mention.name === 'PASS' && matchAt(AFTER_TEST_PASS_REGEX, text, mention.end))) return null;
  for (const { link, positionOf } of ASSIGNMENT_SYNTAXES) {
    const match = matchAt(link, text, mention.end);
    if (!match) continue;
    const at = matchEnd(match);
    const position = positionOf({
      ...mention,
      kind,
      link: match[0],
      after: text.slice(at, at + VALUE_LOOKAHEAD_CHARS),
    });
    if (!position) continue;
    const span =
      position === 'random'
        ? findSecretSpanAt(text, at, 'possible', 'prose', isInQuery)
        : findSecretSpanAt(text, at, kind, position, isInQuery);
    // A password attached to its flag, as in `-pw4Tk9Xq2`, must not be read as the name of a flag.
    if (span) return mention.name.startsWith('-') && looksRandom(mention.name) ? null : span;
  }
  return null;
}

export function findSecretsByName(text: string): Span[] {
  const spans: Span[] = [];
  let from = 0;
  for (let stem = matchAt(SECRET_NAME_STEM_REGEX, text, 0); stem; stem = matchAt(SECRET_NAME_STEM_REGEX, text, from)) {
    const mention = expandStemToName(text, stem, from);
    const span = findSecretAfterName(text, mention);
    if (span) spans.push(span);
    from = span ? span[1] : mention.end;
  }
  return spans;
}
