import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';

// secretlint times every rule on every call and never lets go of the timings, which adds up over thousands of sessions.
secretLintProfiler.mark = (): void => {};

const MARK = '[redacted]';

/** A `secretlint-disable` comment quoted in a transcript must not switch detection off. */
const SECRETLINT = {
  rules: rules.filter((rule) => !rule.meta.id.endsWith('filter-comments')).map((rule) => ({ id: rule.meta.id, rule })),
};

const SECRET_NAME =
  '(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd)|secret|token|(?:api|access|private|secret|signing|encryption|auth)[_-]?key|_key|credentials?)';

/** What secretlint lets through, or only finds at an exact length. A first group is context, and is kept. */
const PATTERNS: RegExp[] = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[^-]*(?:-----END [A-Z ]{0,50}-----)?/g,
  /()^[\w+/= ]*-----END [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----/g,
  /(\b(?:Bearer|Authorization["']?: ?["']?(?:Basic|Token)) )(?![a-z]{1,20}\b(?![.~+/=-]\w))[\w.~+/=-]{8,}/gi,
  /()\beyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?/g,
  /()\b(?:AIza[\w-]{30,}|(?:AKIA|ASIA)[A-Z0-9]{16}|(?:gh[pousr]_|github_pat_|glpat-|hf_|npm_|xox[abprs]-|[sr]k_(?:live|test)_|whsec_|sk-)(?=[\w-]{0,200}[\dA-Z])[\w-]{16,})/g,
  /(:\/\/[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)/g,
  /(\bcurl .{0,200}?(?:-u|--user) ["']?[^\s:]{1,100}:)[^\s"']+/g,
  /(\bmysql\w{0,10} .{0,200}?(?<= )-p)[^\s-]\S*/g,
];

/** Values known by the name that they are given. */
const NAMED_VALUES: RegExp[] = [
  new RegExp(`(${SECRET_NAME}(?:\\\\?["'])? ?[=:] ?\\\\?["'])[^"'\\n$][^"'\\n]{3,200}`, 'gi'),
  new RegExp(`(${SECRET_NAME}=|--${SECRET_NAME} )[^\\s"'$=[-][^\\s"'&;]{2,}`, 'gi'),
  new RegExp(`(${SECRET_NAME}(?:: | = | is:? ))(?=[^\\s"']{0,100}[\\d!@#%])[^\\s"'$[]{6,}`, 'gi'),
];
const MAY_NAME_A_SECRET = /pass|pwd|secret|token|key|credential/i;

function redactPatterns(line: string): string {
  const patterns = MAY_NAME_A_SECRET.test(line) ? [...PATTERNS, ...NAMED_VALUES] : PATTERNS;
  return patterns.reduce((text, pattern) => text.replace(pattern, `$1${MARK}`), line);
}

/** Replaces secrets in one-line texts. They are scanned together because each call to secretlint has a fixed cost. */
export async function redactLines(lines: string[]): Promise<string[]> {
  const content = lines.map((line) => redactPatterns(line)).join('\n');
  const { messages } = await lintSource({
    source: { content, filePath: 'transcript', ext: '', contentType: 'text' },
    options: { config: SECRETLINT, noPhysicFilePath: true },
  });
  let redacted = '';
  let from = 0;
  for (const [start, end] of messages.map((message) => message.range).sort(([a], [b]) => a - b)) {
    if (end <= from) continue;
    // A match may run on into the next text, and the line breaks are what keeps the texts apart.
    const secretStart = Math.max(from, start);
    redacted += content.slice(from, secretStart) + content.slice(secretStart, end).replace(/[^\n]+/g, MARK);
    from = end;
  }
  return (redacted + content.slice(from)).split('\n');
}
