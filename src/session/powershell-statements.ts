import type { Token } from './powershell-tokens.ts';

/** One part of an `if`, a `try` or a loop, such as `elseif (…) { … }`. */
export interface Clause {
  keyword: string;
  header: Token[];
  body: Token[];
}

const OPENING_KEYWORD_REGEX = /^(?:if|try|foreach|for|while|do|switch|function|filter|trap|class|enum)$/i;
const LATER_KEYWORD_REGEX = /^(?:elseif|else|catch|finally)$/i;

export function isBlock(token: Token | undefined): boolean {
  return token?.raw.startsWith('{') === true;
}

/** Splits at semicolons and at the line ends that end a statement. A statement in the background keeps its `&`. */
export function splitStatements(tokens: Token[]): Token[][] {
  const statements: Token[][] = [[]];
  for (const token of tokens) {
    const current = statements.at(-1) as Token[];
    const last = current.at(-1);
    const isCompound = OPENING_KEYWORD_REGEX.test(current[0]?.raw ?? '');
    const expectsMore = !last || last.kind === 'operator' || last.kind === 'assignment' || last.raw.endsWith(',');
    if (token.raw === '\n' && (expectsMore || isCompound)) continue;
    if (token.raw === '\n' || token.raw === ';') statements.push([]);
    else if (isCompound && isBlock(last) && !LATER_KEYWORD_REGEX.test(token.raw)) statements.push([token]);
    else {
      // A pipe at the start of a line continues the statement before it.
      if (token.raw === '|' && !last && statements.length > 1) statements.pop();
      statements.at(-1)?.push(token);
    }
    if (token.raw === '&' && !expectsMore && !isCompound) statements.push([]);
  }
  return statements.filter((statement) => statement.length > 0);
}

/** Each part comes with the operator before it. */
export function splitAtOperators(tokens: Token[], operators: string[]): [operator: string, tokens: Token[]][] {
  const parts: [string, Token[]][] = [['', []]];
  for (const token of tokens) {
    if (operators.includes(token.raw)) parts.push([token.raw, []]);
    else parts.at(-1)?.[1].push(token);
  }
  return parts;
}

/** Returns no clauses unless the statement opens with a keyword that takes a block. */
export function splitClauses(statement: Token[]): Clause[] {
  if (!OPENING_KEYWORD_REGEX.test(statement[0]?.raw ?? '')) return [];
  const clauses: Clause[] = [];
  for (const [at, token] of statement.entries()) {
    if (at === 0 || isBlock(statement[at - 1]))
      clauses.push({ keyword: token.raw.toLowerCase(), header: [], body: [] });
    else if (isBlock(token)) (clauses.at(-1) as Clause).body = token.groups[0]?.tokens ?? [];
    else clauses.at(-1)?.header.push(token);
  }
  return clauses;
}
