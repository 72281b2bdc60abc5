import { stringify } from 'csv-stringify/sync';
import { oneLine } from '../../../base/one-line.ts';

/**
 * In decimal-comma locales, spreadsheets split at semicolons even inside quotes, so a formula after a semicolon needs
 * escaping too.
 */
function sanitiseCellText(text: string): string {
  return oneLine(text).replace(/;(?=[\s"]*[=+\-@＝＋－＠])/g, ";'");
}

/** CSV with a header. Cells that look like formulas get a leading apostrophe, and unknown values are left empty. */
export function formatCsv(columns: string[], rows: object[]): string {
  return stringify(rows, {
    header: true,
    columns,
    record_delimiter: 'windows',
    escape_formulas: true,
    // LibreOffice splits at semicolons as well as at commas.
    quoted_match: ';',
    cast: {
      string: sanitiseCellText,
      boolean: String,
      object: (list) => sanitiseCellText(Object.values(list).join('|')),
    },
  });
}
