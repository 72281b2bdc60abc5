import { isSecret, type ValuePosition } from './is-secret.ts';
import { NAME_STEMS, type SecretKind, secretKindOf } from './names.ts';
import { looksRandom } from './randomness.ts';
import { endOf, matchAt, type Span } from './spans.ts';
import { type Mention, SYNTAXES } from './syntaxes.ts';
import { spanOf, valueAt } from './values.ts';

const MAX_NAME_LENGTH = 80;
const NAME_CHARACTER = /[\w.à-ÿа-яё-]/i;
const REST_OF_NAME = /(?:[\wà-ÿа-яё]|[.-]{1,2}(?=\w)){0,80}/iy;
const QUERY_KEY = /^(?:key|code|appid)$/i;
/** A name that ends a sentence or is part of a path has no value. */
const MAY_HAVE_A_VALUE = /(?![./;]|$)/y;
/** What test runners print after `PASS`. */
const TEST_NAME = / (?!=)|: (?:test|example|benchmark|fuzz)/iy;
const CONTEXT_BEFORE = 48;
const CONTEXT_AFTER = 60;
/** Text that may come between `=` and a secret: an Authorization scheme, or the start of a YAML block or a list. */
const VALUE_PREFIX =
  /(\\?["'`])?(?:Bearer|Basic|Token|Api-?Key|Bot|Key|OAuth|SSWS|Splunk|Negotiate|NTLM|JWT) (?=\S)|[|>][+-]?\s{1,40}|<!\[CDATA\[|\[ ?(?=\\?["'])/iy;

function mentionAt(text: string, stem: RegExpExecArray, from: number): Mention {
  let start = /^[?&]/.test(stem[0]) ? stem.index + 1 : stem.index;
  const earliest = Math.max(from, start - MAX_NAME_LENGTH);
  while (start > earliest && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
  // The `n` of an escaped line break is not part of the name after it.
  if (start < stem.index && text.startsWith('\\n', start - 1)) start++;
  const end = endOf(stem) + (matchAt(REST_OF_NAME, text, endOf(stem))?.[0].length ?? 0);
  return { name: text.slice(start, end), before: text.slice(Math.max(0, start - CONTEXT_BEFORE), start), end };
}

function secretAt(
  text: string,
  at: number,
  kind: SecretKind,
  position: ValuePosition,
  isInQuery: boolean,
): Span | null {
  const prefix = matchAt(VALUE_PREFIX, text, at);
  const value = valueAt(text, prefix ? endOf(prefix) : at, isInQuery);
  // In `"token=" + token`, the quote closes the string around the name and does not open a value.
  if (value.quote && /^[,;)\]}]*(?:\s|$)|^,[\w-]*[:=]?$|^[+.] ?\$?[a-z_]+\b/.test(value.text)) return null;
  const valuePosition = prefix ? 'prose' : value.quote && position === 'setting' ? 'literal' : position;
  return isSecret(value, prefix && kind === 'possible' ? 'token' : kind, valuePosition) ? spanOf(text, value) : null;
}

function secretAfter(text: string, mention: Mention): Span | null {
  if (!matchAt(MAY_HAVE_A_VALUE, text, mention.end)) return null;
  const wordBefore = mention.before.endsWith(' ')
    ? mention.before.slice(mention.before.lastIndexOf(' ', mention.before.length - 2) + 1, -1)
    : '';
  const isInQuery = text[mention.end] === '=' && /[?&]/.test(mention.before.slice(-1));
  const kind = isInQuery && QUERY_KEY.test(mention.name) ? 'key' : secretKindOf(mention.name, wordBefore);
  if (!kind || (mention.name === 'PASS' && matchAt(TEST_NAME, text, mention.end))) return null;
  for (const { link, positionOf } of SYNTAXES) {
    const match = matchAt(link, text, mention.end);
    if (!match) continue;
    const at = endOf(match);
    const position = positionOf({ ...mention, kind, link: match[0], after: text.slice(at, at + CONTEXT_AFTER) });
    if (!position) continue;
    const span =
      position === 'random'
        ? secretAt(text, at, 'possible', 'prose', isInQuery)
        : secretAt(text, at, kind, position, isInQuery);
    // A password attached to its flag, as in `-pw4Tk9Xq2`, must not be read as the name of a flag.
    if (span) return mention.name.startsWith('-') && looksRandom(mention.name) ? null : span;
  }
  return null;
}

/** Finds secrets by the name that they are assigned to. */
export function findNamedValues(text: string): Span[] {
  const spans: Span[] = [];
  let from = 0;
  for (let stem = matchAt(NAME_STEMS, text, 0); stem; stem = matchAt(NAME_STEMS, text, from)) {
    const mention = mentionAt(text, stem, from);
    const span = secretAfter(text, mention);
    if (span) spans.push(span);
    from = span ? span[1] : mention.end;
  }
  return spans;
}
