import { withoutControlCodes } from '../base/excerpt.ts';
import type { Folders } from './figures.ts';
import type { Column, PageWriter, Terminal, Text } from './page.ts';

export type Block =
  | { kind: 'heading'; title: string; aside: string }
  /** `lead` is the prefix shown in a terminal, such as `>` or `1.`. */
  | { kind: 'paragraph'; parts: Text[]; lead: string }
  | { kind: 'table'; columns: Column[]; rows: Text[][] };

/** Wider than any excerpt, so that nothing is truncated. */
const COLUMNS = 2000;

function sanitise(text: Text): Text {
  return typeof text === 'string' ? withoutControlCodes(text) : { ...text, text: withoutControlCodes(text.text) };
}

/** Records what `draw` writes as blocks, for formats that do their own layout (Markdown and HTML). */
export function recordBlocks(draw: (writer: PageWriter) => void, folders: Folders): Block[] {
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
