import { withoutControlCodes } from '../base/one-line.ts';
import type { CwdAndHome } from './figures.ts';
import type { Column, PageWriter, StyledText, TerminalInfo } from './page.ts';

export type Block =
  | { kind: 'heading'; title: string; aside: string }
  /** `lead` is the prefix shown in a terminal, such as `>` or `1.`. */
  | { kind: 'paragraph'; parts: StyledText[]; lead: string }
  | { kind: 'table'; columns: Column[]; rows: StyledText[][] };

/** Wider than any excerpt, so that nothing is truncated. */
const UNLIMITED_TERMINAL_WIDTH = 2000;

function stripControlCodes(text: StyledText): StyledText {
  return typeof text === 'string' ? withoutControlCodes(text) : { ...text, text: withoutControlCodes(text.text) };
}

/** Records what `draw` writes as blocks, for formats that do their own layout (Markdown and HTML). */
export function captureAsBlocks(draw: (writer: PageWriter) => void, folders: CwdAndHome): Block[] {
  const blocks: Block[] = [];
  const terminal: TerminalInfo = { ...folders, columns: UNLIMITED_TERMINAL_WIDTH, colour: false };
  draw({
    terminal,
    gap: () => {},
    heading: (title, aside = '') =>
      blocks.push({ kind: 'heading', title: withoutControlCodes(title), aside: withoutControlCodes(aside) }),
    paragraph: (parts, lead = '') =>
      blocks.push({ kind: 'paragraph', parts: [parts].flat().map(stripControlCodes), lead: lead.trim() }),
    table: (columns, rows) =>
      blocks.push({ kind: 'table', columns, rows: rows.map((row) => row.map(stripControlCodes)) }),
  });
  return blocks;
}
