import type { RulesFileSection } from '../../../lessons/kinds.ts';
import type { RuleInsertion } from '../../../lessons/records.ts';

export interface RulesLine {
  /** Counts from 1. */
  number: number;
  text: string;
  /** `other` covers blank lines, code, comments, front matter and heading underlines. */
  role: 'heading' | 'item' | 'prose' | 'other';
  /** The offset in the file where the line ends, before its line break. */
  end: number;
}

export type InsertedText = Omit<RuleInsertion, 'created_file' | 'guard_file'>;

export const SECTION_KEYWORD_REGEXES: Record<RulesFileSection, RegExp> = {
  git: /\bgit\b|commit|pull request|\bprs?\b|branch|version control/i,
  testing: /\btest|\bchecks\b|verif|\blint|\bci\b/i,
  commands: /command|\btool|environment|\bshell|scripts?\b|package manag|dependenc/i,
  writing: /communicat|writing|\brespon[sd]|\brepl(?:y|ies)|\banswer|\btone\b|\bdoc(?:s|umentation)\b/i,
  workflow: /workflow|working|behaviou?r/i,
  code: /style|convention|coding|standards|\bcode quality/i,
};
const GENERAL_RULES_HEADING_REGEX = /\brules?\b|lessons|guidelines|instructions|conventions|important/i;
const DEFAULT_HEADING = '## Rules';
const LIST_MARKER_REGEX = /^([-*+]|\d+[.)])\s/;

/** Finds each line's Markdown role. Leaves out an unclosed block, so that no rule gets inserted inside it. */
export function parseRulesLines(content: string): RulesLine[] {
  const lines: RulesLine[] = [];
  let open = 0;
  let closing: RegExp | null = null;
  for (const { 0: raw, index } of content.matchAll(/(?<=^|\n|\r(?!\n))[^\r\n]*/g)) {
    const text = raw.replace(/^\ufeff/, '');
    const line: RulesLine = { number: lines.length + 1, text, role: 'other', end: index + raw.length };
    const previous = lines.at(-1);
    const fence = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(text)?.[1];
    if (!closing) open = lines.length;
    lines.push(line);
    if (closing) closing = closing.test(text) ? null : closing;
    else if (fence) closing = new RegExp(`^\\s*${fence}+\\s*$`);
    else if (!previous && text.trim() === '---') closing = /^---\s*$/;
    else if (/^\s*<!--/.test(text)) closing = text.includes('-->') ? null : /-->/;
    else if (/^(?:=+|-+)\s*$/.test(text) && previous?.role === 'prose') previous.role = 'heading';
    else if (/^ {0,3}#{1,6}\s/.test(text)) line.role = 'heading';
    else if (/\p{L}/u.test(text)) line.role = LIST_MARKER_REGEX.test(text) ? 'item' : 'prose';
  }
  return closing ? lines.slice(0, open) : lines;
}

export function isItemOrProse({ role }: RulesLine): boolean {
  return role === 'item' || role === 'prose';
}

export function findSectionHeading(section: RulesFileSection, lines: RulesLine[]): RulesLine | undefined {
  const headings = lines.filter(({ role }) => role === 'heading');
  // Skip the file's title, which could match these words by accident.
  const below = headings.length > 1 && !headings[0]?.text.startsWith('##') ? headings.slice(1) : headings;
  return (
    below.find(({ text }) => SECTION_KEYWORD_REGEXES[section].test(text)) ??
    below.find(({ text }) => GENERAL_RULES_HEADING_REGEX.test(text))
  );
}

/** Finds the end of the section's last bullet list or, if it has none, the end of the section. */
function findInsertionPoint(heading: RulesLine, lines: RulesLine[]): { after: RulesLine; marker: string | undefined } {
  const rest = lines.slice(heading.number);
  const next = rest.findIndex(({ role }) => role === 'heading');
  const body = (next < 0 ? rest : rest.slice(0, next)).filter(
    ({ text }) => text.trim() !== '' && !/^[-*_]{3,}\s*$/.test(text),
  );
  let at = body.findLastIndex(({ role, text }) => role === 'item' && /^[-*+]/.test(text));
  const marker = body[at]?.text[0];
  const continues = (line: RulesLine | undefined, above: RulesLine | undefined): boolean =>
    line !== undefined && (/^\s/.test(line.text) || (line.role === 'prose' && line.number - 1 === above?.number));
  while (at >= 0 && continues(body[at + 1], body[at])) at++;
  const underline = /^-+\s*$/.test(rest[0]?.text ?? '') && !heading.text.includes('#') ? rest[0] : undefined;
  return { after: body.at(at) ?? underline ?? heading, marker };
}

/** Inserts the rule as a list item under the most suitable heading, leaving the existing text unchanged. */
export function insertRule(
  content: string,
  rule: string,
  section: RulesFileSection,
): { content: string; inserted: InsertedText } {
  const lines = parseRulesLines(content);
  const newline = /\r\n|\n|\r/.exec(content)?.[0] ?? '\n';
  const heading = findSectionHeading(section, lines);
  const last = lines.findLast(({ text }) => text.trim() !== '');
  const { after, marker } = heading ? findInsertionPoint(heading, lines) : { after: last, marker: undefined };
  const opening = heading ? '' : DEFAULT_HEADING + newline + newline;
  const inserted = {
    before: after ? newline.repeat(marker ? 1 : 2) + opening : opening,
    line: `${marker ?? '-'} ${rule}`,
    // Add a blank line, or the following text would become part of the list item.
    after: !after || (!marker && lines[after.number]?.role === 'prose') ? newline : '',
  };
  const at = after?.end ?? lines[0]?.end ?? 0;
  const added = inserted.before + inserted.line + inserted.after;
  return {
    content: content.slice(0, at) + added + content.slice(at),
    inserted,
  };
}

/**
 * Removes the rule's line, or returns null if it is gone. Also removes a heading that was added with it, unless other
 * rules are now under it.
 */
export function removeInsertedRule(content: string, { before, line, after }: InsertedText): string | null {
  const lines = parseRulesLines(content);
  const found = lines.findLast(({ text }) => text === line);
  if (!found) return null;
  const [start, rest] = [content.slice(0, found.end - line.length), content.slice(found.end)];
  const isAlone = lines[found.number]?.role !== 'item';
  if (isAlone && start.endsWith(before) && rest.startsWith(after))
    return start.slice(0, start.length - before.length) + rest.slice(after.length);
  return start + rest.replace(/^(?:\r\n|\n|\r)/, '');
}
