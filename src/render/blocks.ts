import { withoutControlCodes } from '../base/excerpt.ts';
import type { Folders } from './figures.ts';
import type { Column, PageWriter, Terminal, Text } from './page.ts';

export type Block =
  | { kind: 'heading'; title: string; aside: string }
  /** `lead` is the mark that a terminal puts before it, such as `>` or `1.`. */
  | { kind: 'paragraph'; parts: Text[]; lead: string }
  | { kind: 'table'; columns: Column[]; rows: Text[][] };

/** Wider than any excerpt, so that nothing is cut. */
const COLUMNS = 2000;

function sanitise(text: Text): Text {
  return typeof text === 'string' ? withoutControlCodes(text) : { ...text, text: withoutControlCodes(text.text) };
}

/** What `draw` would put in a terminal, for a medium that does its own layout. */
export function blocksOf(draw: (writer: PageWriter) => void, folders: Folders): Block[] {
  const blocks: Block[] = [];
  const terminal: Terminal = { ...folders, columns: COLUMNS, colour: false };
  draw({
    terminal,
    gap: () => {},
    heading: (title, aside = '') =>
      blocks.push({ kind: 'heading', title: withoutControlCodes(title), aside: withoutControlCodes(aside) }),
    paragraph: (parts, lead = '') =>
      blocks.push({ kind: 'paragraph', parts: [parts].flat().map(sanitise), lead: lead.trim() }),
    table: (columns, rows) => blocks.push({ kind: 'table', columns, rows: rows.map((row) => row.map(sanitise)) }),
  });
  return blocks;
}
