import { stringify } from 'csv-stringify/sync';
import { oneLine } from '../../../base/excerpt.ts';

/**
 * In decimal-comma locales, spreadsheets split at semicolons even inside quotes, so a formula after a semicolon needs
 * escaping too.
 */
function cellText(text: string): string {
  return oneLine(text).replace(/;(?=[\s"]*[=+\-@＝＋－＠])/g, ";'");
}

/** Cells that look like formulas are prefixed with an apostrophe. Unknown values are left empty. */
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
