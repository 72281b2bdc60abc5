import { Chalk, type ChalkInstance } from 'chalk';
import Table from 'cli-table3';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { head, tail, withoutControlCodes } from '../base/excerpt.ts';
import { once } from '../base/once.ts';

export interface Terminal {
  columns: number;
  colour: boolean;
  /** Paths are shown relative to these where that is shorter. */
  cwd: string;
  home: string;
}

export type Tone = 'strong' | 'faint' | 'good' | 'fair' | 'bad';
export type Text = string | { text: string; tone: Tone };

export interface Column {
  title?: string;
  /** Stands in for the title in Markdown, where every table has a head. */
  name?: string;
  align?: 'right';
  /** A column with a share takes that part of the spare width, and its cells are cut or wrapped to fit. */
  share?: number;
  wrap?: true;
}

const INDENT = '  ';
const GAP = '  ';
const MIN_COLUMN_WIDTH = 6;
/** cli-table3 slows down badly on long tables, so they are drawn in pieces. */
const ROWS_PER_BATCH = 50;
const BORDERS = [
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
/** ASCII and the marks that obs itself prints: each takes one cell. */
const SINGLE_WIDTH = /^[ -~·–—…×‘’“”]*$/;
const graphemes = once(() => new Intl.Segmenter());

export function withTone(tone: Tone, text: string): Text {
  return { text, tone };
}

export function rightAligned(title: string): Column {
  return { title, align: 'right' };
}

export function rawText(text: Text): string {
  return typeof text === 'string' ? text : text.text;
}

function safeText(text: Text): string {
  return withoutControlCodes(rawText(text));
}

/** string-width is slow, and most text is ASCII. */
function widthOf(text: string): number {
  return SINGLE_WIDTH.test(text) ? text.length : stringWidth(text);
}

/** Cuts by the cells that text takes in a terminal, where a CJK character takes two. */
export function clip(text: string, width: number, keep: 'start' | 'end' = 'start'): string {
  // No cell holds more than a few code units, so the rest of a long text need not be measured.
  const end = keep === 'start' ? head(text, 4 * width) : tail(text, 4 * width);
  if (end === text && widthOf(text) <= width) return text;
  const pieces = SINGLE_WIDTH.test(end) ? [...end] : Array.from(graphemes().segment(end), ({ segment }) => segment);
  const kept: string[] = [];
  let used = 1;
  for (const piece of keep === 'start' ? pieces : pieces.reverse()) {
    used += widthOf(piece);
    if (used > width) break;
    kept.push(piece);
  }
  return keep === 'start' ? `${kept.join('')}…` : `…${kept.reverse().join('')}`;
}

/** Gives each flexible column what it needs, or its share of what is left. */
function fitWidths(columns: Column[], needed: number[], available: number): number[] {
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

/** All that a view needs if it is also to be shown as Markdown or HTML. */
export type PageWriter = Pick<Page, 'terminal' | 'gap' | 'heading' | 'paragraph' | 'table'>;

/** A screenful of output. All text goes through here, so none can carry control codes or overrun the width. */
export class Page {
  readonly terminal: Terminal;
  private readonly lines: string[] = [];
  private readonly styles: Record<Tone, ChalkInstance>;

  constructor(terminal: Terminal) {
    this.terminal = terminal;
    const chalk = new Chalk({ level: terminal.colour ? 1 : 0 });
    this.styles = { strong: chalk.bold, faint: chalk.dim, good: chalk.green, fair: chalk.yellow, bad: chalk.red };
  }

  private styled(text: Text, content: string = safeText(text)): string {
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

  /** A line of a drawing, whose spaces matter. The caller keeps it within the width. */
  line(parts: Text[]): void {
    this.lines.push(
      parts
        .map((part) => this.styled(part))
        .join('')
        .trimEnd(),
    );
  }

  /** Wrapped text. `lead` starts the first line, and the others line up after it. */
  paragraph(parts: Text | Text[], lead: string = INDENT): void {
    const text = [parts]
      .flat()
      .map((part) => this.styled(part))
      .join('');
    const wrapped = wrapAnsi(text, this.terminal.columns - lead.length, { hard: true }).split('\n');
    this.lines.push(...wrapped.map((line, at) => (at === 0 ? lead : ' '.repeat(lead.length)) + line));
  }

  table(columns: Column[], body: Text[][]): void {
    const titles = columns.some(({ title }) => title)
      ? [columns.map(({ title }) => withTone('faint', title ?? ''))]
      : [];
    const rows = [...titles, ...body];
    const needed = columns.map((_, at) =>
      rows.reduce(
        (widest, row) => Math.max(widest, widthOf(head(safeText(row[at] ?? ''), 2 * this.terminal.columns))),
        1,
      ),
    );
    const widths = fitWidths(
      columns,
      needed,
      this.terminal.columns - INDENT.length - GAP.length * (columns.length - 1),
    );
    const cellOf = (text: Text, at: number): string => {
      const width = widths[at] ?? 1;
      const lines = columns[at]?.wrap
        ? wrapAnsi(safeText(text), width, { hard: true }).split('\n')
        : [clip(safeText(text), width)];
      return lines.map((line) => this.styled(text, line)).join('\n');
    };
    for (let from = 0; from < rows.length; from += ROWS_PER_BATCH) {
      const table = new Table({
        chars: { ...Object.fromEntries(BORDERS.map((name) => [name, ''])), middle: GAP },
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
