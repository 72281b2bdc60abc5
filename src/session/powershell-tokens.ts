import type { UnparsedCause } from './invocation.ts';
import { MAX_OPEN_SUBSTITUTIONS } from './shell-limits.ts';

/** What stands between a pair of parentheses or braces. */
export interface Group {
  /** True for a script block, which is not run where it is written. */
  isBlock: boolean;
  tokens: Token[];
}

export interface Token {
  /** An `assignment` is the target and the equals sign. */
  kind: 'word' | 'operator' | 'redirect' | 'assignment';
  /** As it was written. */
  raw: string;
  /** A word without its quotes and escapes, split at the commas that make it an array. */
  items: string[];
  groups: Group[];
}

const BLANK_REGEX = /(?:[^\S\n]|`\r?\n|<#.*?#>|#[^\n]*)*/sy;
const OPERATOR_REGEX = /&&|\|\||[;\n|&]/y;
const REDIRECT_REGEX = /[*\d]?>(?:&\d|>)?|<(?!#)/y;
const ASSIGNMENT_REGEX = /(?: ?(?:\[[\w.[\]]{1,100}\]:{0,2} ?|\$)[\w:.,$'"[\]-]{1,200}[ \t]*[-+*/]?=){1,5}/y;
const HASH_KEY_REGEX = /[\w.-]{1,200}[ \t]*=/y;
/** A here-string, a string in single quotes, an escape, a variable in braces, or plain text. */
const WORD_PIECE_REGEX =
  /@(['"])[ \t]*\r?\n(?:\1@|(.*?)\r?\n\1@)|'((?:[^']|'')*)'|`([^\r\n])|(\$\{[^{}]*\}|[^\s;|&<>(){}'"`,$@]+|\$|@(?!['"]))/sy;
const QUOTED_PIECE_REGEX = /`(.)|"(")|([^"`$]+|\$(?!\())/sy;
const GROUP_START_REGEX = /[$@]?\(|@?\{/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** Splits a script into words and operators. Arguments and expressions are split in the same way. */
class Tokenizer {
  cause: UnparsedCause | null = null;
  private readonly source: string;
  private at: number = 0;
  private depth: number = 0;

  constructor(source: string) {
    this.source = source;
  }

  private match(regex: RegExp): RegExpExecArray | null {
    regex.lastIndex = this.at;
    const match = regex.exec(this.source);
    if (match) this.at = regex.lastIndex;
    return match;
  }

  private stop(cause: UnparsedCause): void {
    this.cause ??= cause;
    this.at = this.source.length;
  }

  readTokens(opener: string): Token[] {
    const tokens: Token[] = [];
    const closer = opener === '' ? undefined : opener.endsWith('(') ? ')' : '}';
    for (this.match(BLANK_REGEX); this.source[this.at] !== closer; this.match(BLANK_REGEX)) {
      const start = this.at;
      const token: Token = { kind: 'word', raw: '', items: [''], groups: [] };
      const startsStatement = (tokens.at(-1)?.kind ?? 'operator') === 'operator';
      if (this.match(OPERATOR_REGEX)) token.kind = 'operator';
      else if (this.match(REDIRECT_REGEX)) token.kind = 'redirect';
      else if (startsStatement && this.match(opener === '@{' ? HASH_KEY_REGEX : ASSIGNMENT_REGEX))
        token.kind = 'assignment';
      else this.readWord(token);
      if (this.at === start) {
        this.stop('bad_syntax');
        return tokens;
      }
      token.raw = this.source.slice(start, this.at);
      tokens.push(token);
    }
    if (closer) this.at++;
    return tokens;
  }

  /** Returns the group's text, or null if none starts here. */
  private readGroup({ groups }: Token): string | null {
    const start = this.at;
    const opener = this.match(GROUP_START_REGEX)?.[0];
    if (!opener) return null;
    if (++this.depth > MAX_OPEN_SUBSTITUTIONS) this.stop('too_deep');
    else groups.push({ isBlock: opener === '{', tokens: this.readTokens(opener) });
    this.depth--;
    return this.source.slice(start, this.at);
  }

  private readDoubleQuoted(token: Token): string {
    let text = '';
    for (this.at++; ; ) {
      const [piece, escaped, quote, plain] = this.match(QUOTED_PIECE_REGEX) ?? [];
      const next = piece ? (quote ?? plain ?? ESCAPES[escaped ?? ''] ?? escaped) : this.readGroup(token);
      if (!next) break;
      text += next;
    }
    if (this.source[this.at] === '"') this.at++;
    else this.stop('bad_syntax');
    return text;
  }

  private readPiece(token: Token): string | null {
    if (this.source[this.at] === '"') return this.readDoubleQuoted(token);
    const [piece, quote, body = '', single, escaped, plain] = this.match(WORD_PIECE_REGEX) ?? [];
    if (!piece) return null;
    // A here-string in double quotes runs the substitutions in it.
    if (quote === '"') this.readSubstitutions(body, token);
    return single?.replaceAll("''", "'") ?? escaped ?? plain ?? body;
  }

  private readSubstitutions(text: string, token: Token): void {
    const inner = new Tokenizer(text);
    inner.depth = this.depth;
    while (inner.match(/(?:`.|[^`$]|\$(?!\())*/sy) && inner.readGroup(token));
    this.cause ??= inner.cause;
  }

  /** A script block is a word of its own, and so is the condition in `if(…)`. */
  private readWord(token: Token): void {
    const { items, groups } = token;
    for (const start = this.at; this.at === start || this.source[this.at] !== '{'; ) {
      if (this.source[this.at] === '(' && /^[a-z]+$/i.test(this.source.slice(start, this.at))) return;
      if (this.source[this.at] === ',') {
        this.at++;
        items.push('');
        continue;
      }
      const piece = this.readGroup(token) ?? this.readPiece(token);
      if (piece === null) return;
      items[items.length - 1] += piece;
      if (groups[0]?.isBlock) return;
    }
  }
}

/** `cause` is set if the tokens end before the script does. */
export function tokenizePowerShell(source: string): { tokens: Token[]; cause: UnparsedCause | null } {
  const tokenizer = new Tokenizer(source);
  const tokens = tokenizer.readTokens('');
  return { tokens, cause: tokenizer.cause };
}
