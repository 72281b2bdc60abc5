import { oneLine } from '../base/one-line.ts';
import type { Block } from './blocks.ts';
import { type Column, isCommand, rawText, type StyledText } from './page.ts';

/** Escapes markup, links, mentions and table pipes. An underscore inside a word is not markup, so it is left alone. */
export function escapeMarkdown(text: string): string {
  return oneLine(text).replace(/[\\`*[\]<>|&~#@!$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, '\\$&');
}

function cellToMarkdown(cell: StyledText): string {
  return isCommand(cell) ? codeSpan(cell.text).replaceAll('|', '\\|') : escapeMarkdown(rawText(cell));
}

export function markdownTable(columns: Column[], rows: StyledText[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  return [
    line(columns.map(({ name = '', title = name }) => escapeMarkdown(title))),
    line(columns.map(({ align }) => (align ? '---:' : '---'))),
    ...rows.map((row) => line(columns.map((_, at) => cellToMarkdown(row[at] ?? '')))),
  ].join('\n');
}

function codeSpan(code: string): string {
  const longestRun = Math.max(0, ...Array.from(code.matchAll(/`+/g), ([run]) => run.length));
  const [fence, padding] = ['`'.repeat(longestRun + 1), longestRun > 0 ? ' ' : ''];
  return `${fence}${padding}${code}${padding}${fence}`;
}

function blockToMarkdown(block: Block, at: number): string {
  if (block.kind === 'table') return markdownTable(block.columns, block.rows);
  if (block.kind === 'heading') return `${at === 0 ? '##' : '###'} ${escapeMarkdown(`${block.title} ${block.aside}`)}`;
  // Escape a first character that would start a list or a horizontal rule.
  const words = block.parts.filter((part) => !isCommand(part));
  const text = escapeMarkdown(words.map(rawText).join('')).replace(/^[-+=]|(?<=^\d+)[.)](?= )/, '\\$&');
  const commands = block.parts.filter(isCommand).map((command) => codeSpan(command.text));
  return [block.lead === '!' ? '>' : block.lead, text, ...commands].filter(Boolean).join(' ');
}

export function blocksToMarkdown(blocks: Block[]): string {
  return `${blocks.map(blockToMarkdown).join('\n\n')}\n`;
}
