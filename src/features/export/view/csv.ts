import { stringify } from 'csv-stringify/sync';
import { oneLine } from '../../../base/excerpt.ts';

/** Where the comma is the decimal mark, a spreadsheet splits at semicolons whatever the quotes, and a cell starts there. */
function cellText(text: string): string {
  return oneLine(text).replace(/;(?=[\s"]*[=+\-@＝＋－＠])/g, ";'");
}

/** A cell that a spreadsheet would take for a formula gets an apostrophe. What is not known is empty. */
export function csvLines(columns: string[], rows: object[]): string {
  return stringify(rows, {
    header: true,
    columns,
    record_delimiter: 'windows',
    escape_formulas: true,
    // LibreOffice splits at semicolons as well as at commas.
    quoted_match: ';',
    cast: { string: cellText, boolean: String, object: (list) => cellText(Object.values(list).join('|')) },
  });
}
