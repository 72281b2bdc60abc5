import { splitAtOperators } from './powershell-statements.ts';
import type { Token } from './powershell-tokens.ts';

const VARIABLE_REGEX = /\$(?:\{([\w:]+)\}|((?:env:)?\w+)(?![\w.[]))/gi;
const STRING_START_REGEX = /^@?['"]/;
const PATH_CMDLET_REGEX = /^(?:join-path|resolve-path|convert-path|get-item)$/i;
/** The text that variables may add, as a multiple of the script's length. The limit keeps the time linear. */
const MAX_GROWTH = 3;

/** The text of words, with the variables that the script itself set to a string. */
export class PowerShellValues {
  private readonly variables: Map<string, string> = new Map([['pwd', '.']]);
  private spareLength: number;

  constructor(scriptLength: number) {
    this.spareLength = MAX_GROWTH * scriptLength;
  }

  assign(name: string, value: Token[]): void {
    const text = this.stringIn(value);
    if (text === undefined) this.variables.delete(name);
    else this.variables.set(name, text);
  }

  get(name: string): string | undefined {
    return this.variables.get(name);
  }

  private expand(name: string): string | undefined {
    const value = this.get(name.toLowerCase());
    this.spareLength -= value?.length ?? 0;
    return this.spareLength < 0 ? undefined : value;
  }

  itemsOf({ raw, items, groups }: Token): string[] {
    const path = /^\(.*\),?$/s.test(raw) ? this.pathIn(groups[0]?.tokens ?? []) : undefined;
    if (path !== undefined) return [path, ...items.slice(1)];
    if (/^@?'/.test(raw)) return items;
    return items.map((item) =>
      item.replace(VARIABLE_REGEX, (text, braced, name = braced) => this.expand(name) ?? text),
    );
  }

  textOf(token: Token): string {
    return this.itemsOf(token).join(',');
  }

  /** The expression's value, if it is one string, variable or path. */
  stringIn(tokens: Token[]): string | undefined {
    const [only, ...others] = tokens;
    if (!only || others.length > 0) return this.pathIn(tokens);
    if (only.raw.startsWith('(')) return this.pathIn(only.groups[0]?.tokens ?? []);
    return STRING_START_REGEX.test(only.raw) || /^\$\w+$/.test(only.raw) ? this.itemsOf(only).join('\n') : undefined;
  }

  /** The arguments of the method that the word calls. */
  argumentsOf({ groups }: Token): string[] {
    return (groups[0]?.tokens ?? []).flatMap((token) => this.itemsOf(token)).filter((item) => item.trim() !== '');
  }

  private pathIn(tokens: Token[]): string | undefined {
    if (!PATH_CMDLET_REGEX.test(tokens[0]?.raw ?? '') || splitAtOperators(tokens, ['|']).length > 1) return undefined;
    const parts = tokens.slice(1).filter(({ raw }) => !raw.startsWith('-'));
    return parts.map((token) => this.textOf(token)).join('\\');
  }
}

/** The new text in `… -replace 'old', 'new'` or `….Replace('old', 'new')`. */
export function findReplacementText(tokens: Token[]): string | undefined {
  const last = tokens.at(-1);
  if (tokens.some(({ raw }) => /^-[ic]?replace$/i.test(raw))) return last?.items.at(-1);
  return /\.replace\(/i.test(last?.raw ?? '') ? last?.groups.at(-1)?.tokens.at(-1)?.items.at(-1) : undefined;
}
