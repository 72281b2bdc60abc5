import { Chalk, type ChalkInstance } from 'chalk';
import Table from 'cli-table3';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { firstChars, lastChars } from '../base/excerpt.ts';
import { once } from '../base/once.ts';
import { withoutControlCodes } from '../base/one-line.ts';

export interface TerminalInfo {
  columns: number;
  colour: boolean;
  /** Paths inside these folders are shown relative to them. */
  cwd: string;
  home: string;
}

export type Tone = 'strong' | 'faint' | 'good' | 'fair' | 'bad' | 'command';
export type StyledText = string | { text: string; tone: Tone };

export interface Column {
  title?: string;
  /** Used in Markdown when there is no title, because Markdown tables need a header row. */
  name?: string;
  align?: 'right';
  /** The column's relative share of the spare width. Its cells are truncated or wrapped to fit. */
  share?: number;
  wrap?: true;
}

const INDENT = '  ';
const COLUMN_GAP = '  ';
const MIN_COLUMN_WIDTH = 6;
/** cli-table3 is very slow on long tables, so they are drawn in batches. */
const ROWS_PER_BATCH = 50;
const HIDDEN_TABLE_BORDERS = [
  'top',
  'top-mid',
  'top-left',
  'top-right',
  'bottom',
  'bottom-mid',
  'bottom-left',
  'bottom-right',
  'left',
  'left-mid',
  'mid',
  'mid-mid',
  'right',
  'right-mid',
];
/** ASCII and the punctuation that obs prints. Each character is one terminal cell wide. */
const SINGLE_WIDTH_TEXT_REGEX = /^[ -~·–—…×‘’“”]*$/;
const graphemeSegmenter = once(() => new Intl.Segmenter());

export function withTone(tone: Tone, text: string): StyledText {
  return { text, tone };
}

/** A command to copy. As the last part of a paragraph it is never wrapped, because it would then not run. */
export function commandText(command: string): StyledText {
  return withTone('command', command);
}

export function isCommand(text: StyledText | undefined): text is Exclude<StyledText, string> {
  return typeof text === 'object' && text.tone === 'command';
}

export function rightAlignedColumn(title: string): Column {
  return { title, align: 'right' };
}

export function rawText(text: StyledText): string {
  return typeof text === 'string' ? text : text.text;
}

function textWithoutControlCodes(text: StyledText): string {
  return withoutControlCodes(rawText(text));
}

/** string-width is slow, and most text is ASCII. */
function displayWidth(text: string): number {
  return SINGLE_WIDTH_TEXT_REGEX.test(text) ? text.length : stringWidth(text);
}

/** wrap-ansi is slow too, and most text fits on one line. */
function wrapToWidth(text: string, width: number): string[] {
  const fits = text.length <= width && SINGLE_WIDTH_TEXT_REGEX.test(text) && text === text.trim();
  return fits ? [text] : wrapAnsi(text, width, { hard: true }).split('\n');
}

/** Truncates to a width in terminal cells. A CJK character takes two cells. */
export function clipToWidth(text: string, width: number, keep: 'start' | 'end' = 'start'): string {
  // A cell holds only a few code units, so there is no need to measure the rest of a long text.
  const end = keep === 'start' ? firstChars(text, 4 * width) : lastChars(text, 4 * width);
  if (end === text && displayWidth(text) <= width) return text;
  const pieces = SINGLE_WIDTH_TEXT_REGEX.test(end)
    ? [...end]
    : Array.from(graphemeSegmenter().segment(end), ({ segment }) => segment);
  const kept: string[] = [];
  let used = 1;
  for (const piece of keep === 'start' ? pieces : pieces.reverse()) {
    used += displayWidth(piece);
    if (used > width) break;
    kept.push(piece);
  }
  return keep === 'start' ? `${kept.join('')}…` : `…${kept.reverse().join('')}`;
}

/** Gives each flexible column the width that it needs, up to its share of the remaining space. */
function fitColumnWidths(columns: Column[], needed: number[], available: number): number[] {
  const widths = [...needed];
  const flexible = [...columns.keys()].filter((at) => columns[at]?.share);
  const shareOf = (at: number): number => columns[at]?.share ?? 0;
  let spare = available - needed.reduce((sum, width, at) => sum + (shareOf(at) ? 0 : width), 0);
  let shares = flexible.reduce((sum, at) => sum + shareOf(at), 0);
  for (const at of flexible.sort((a, b) => (needed[a] ?? 0) / shareOf(a) - (needed[b] ?? 0) / shareOf(b))) {
    const width = Math.min(needed[at] ?? 0, Math.max(MIN_COLUMN_WIDTH, Math.floor((spare * shareOf(at)) / shares)));
    widths[at] = width;
    spare -= width;
    shares -= shareOf(at);
  }
  return widths;
}

/** The part of `Page` that a view may use if it is also rendered as Markdown or HTML. */
export type PageWriter = Pick<TerminalPage, 'terminal' | 'gap' | 'heading' | 'paragraph' | 'table'>;

/** Builds terminal output. Text is stripped of control codes and fitted to the terminal's width. */
export class TerminalPage {
  readonly terminal: TerminalInfo;
  private readonly lines: string[] = [];
  private readonly styles: Record<Tone, ChalkInstance>;

  constructor(terminal: TerminalInfo) {
    this.terminal = terminal;
    const chalk = new Chalk({ level: terminal.colour ? 1 : 0 });
    this.styles = {
      strong: chalk.bold,
      faint: chalk.dim,
      good: chalk.green,
      fair: chalk.yellow,
      bad: chalk.red,
      command: chalk.cyan,
    };
  }

  private applyTone(text: StyledText, content: string = textWithoutControlCodes(text)): string {
    return typeof text === 'string' ? content : this.styles[text.tone](content);
  }

  get height(): number {
    return this.lines.length;
  }

  gap(): void {
    if (this.lines.length > 0 && this.lines.at(-1) !== '') this.lines.push('');
  }

  heading(title: string, aside: string = ''): void {
    this.gap();
    this.paragraph([withTone('strong', title), withTone('faint', aside && ` ${aside}`)], '');
  }

  /** Adds a line without wrapping it or changing its spacing. The caller must keep it within the width. */
  line(parts: StyledText[]): void {
    this.lines.push(
      parts
        .map((part) => this.applyTone(part))
        .join('')
        .trimEnd(),
    );
  }

  /** Adds wrapped text. `lead` prefixes the first line, and later lines are indented to match. */
  paragraph(parts: StyledText | StyledText[], lead: string = INDENT): void {
    const words = [parts].flat();
    const command = isCommand(words.at(-1)) ? words.pop() : undefined;
    const width = this.terminal.columns - lead.length;
    const wrapped = wrapToWidth(words.map((part) => this.applyTone(part)).join(''), width);
    if (command !== undefined) {
      const last = wrapped.pop() ?? '';
      const fits = displayWidth(`${last} ${rawText(command)}`) <= width;
      if (last !== '' && !fits) wrapped.push(last);
      wrapped.push(`${last !== '' && fits ? `${last} ` : ''}${this.applyTone(command)}`);
    }
    this.lines.push(...wrapped.map((line, at) => (at === 0 ? lead : ' '.repeat(lead.length)) + line));
  }

  /** Keeps line breaks and indentation. Every line starts with `lead`, so it cannot pass for other output. */
  quote(text: string, lead: string, tone?: Tone): void {
    const width = this.terminal.columns - lead.length;
    for (const line of text.split('\n').map(withoutControlCodes)) {
      const indent = ' '.repeat(Math.min(line.length - line.trimStart().length, Math.floor(width / 2)));
      for (const part of wrapToWidth(line.trim(), width - indent.length))
        this.line([withTone('faint', part === '' ? lead.trimEnd() : lead), indent, tone ? withTone(tone, part) : part]);
    }
  }

  table(columns: Column[], body: StyledText[][]): void {
    const titles = columns.some(({ title }) => title)
      ? [columns.map(({ title }) => withTone('faint', title ?? ''))]
      : [];
    const rows = [...titles, ...body];
    const needed = columns.map((_, at) =>
      rows.reduce(
        (widest, row) =>
          Math.max(widest, displayWidth(firstChars(textWithoutControlCodes(row[at] ?? ''), 2 * this.terminal.columns))),
        1,
      ),
    );
    const widths = fitColumnWidths(
      columns,
      needed,
      this.terminal.columns - INDENT.length - COLUMN_GAP.length * (columns.length - 1),
    );
    const cellOf = (text: StyledText, at: number): string => {
      const width = widths[at] ?? 1;
      const lines = columns[at]?.wrap
        ? wrapToWidth(textWithoutControlCodes(text), width)
        : [clipToWidth(textWithoutControlCodes(text), width)];
      return lines.map((line) => this.applyTone(text, line)).join('\n');
    };
    for (let from = 0; from < rows.length; from += ROWS_PER_BATCH) {
      const table = new Table({
        chars: { ...Object.fromEntries(HIDDEN_TABLE_BORDERS.map((name) => [name, ''])), middle: COLUMN_GAP },
        style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
        colWidths: widths,
        colAligns: columns.map(({ align }) => align ?? 'left'),
      });
      table.push(
        ...rows.slice(from, from + ROWS_PER_BATCH).map((row) => columns.map((_, at) => cellOf(row[at] ?? '', at))),
      );
      this.lines.push(
        ...table
          .toString()
          .split('\n')
          .map((line) => (INDENT + line).trimEnd()),
      );
    }
  }

  toString(): string {
    return `${this.lines.join('\n')}\n`;
  }
}
