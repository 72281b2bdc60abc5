import type { ClaudeLog } from './claude-log.ts';
import { startSession } from './scoring.ts';

export const EXPORT_REQUEST = 'Add a CSV export of the invoices to the billing page';
export const THEME_REQUEST = 'Next, add a dark theme with a toggle on the settings screen';

const EXPORT_REPLY = `The billing page now has an Export button that downloads the invoices as CSV.

The exporter in invoice-export.ts streams the rows, quotes commas and newlines, and formats each amount with the
customer's currency. The columns are number, customer, issued, due, subtotal, tax and total. The download is named after
the selected month, and cancelled invoices are skipped.`;
const THEME_REPLY = `The settings screen has a toggle for the dark theme.

The palette lives in theme.css as variables for the background, foreground, borders and accent. The preference is kept
in localStorage, falls back to the system colour scheme, and applies before the first paint, which avoids a white flash.`;

/** A finished piece of work whose reply is as long as a real agent's. It ends at line 8. */
export function exportSession(name = 'session', start?: string): ClaudeLog {
  return startSession(EXPORT_REQUEST, name, start)
    .read('src/billing/page.tsx')
    .edit('src/billing/invoice-export.ts', 'return [];', 'return invoices.map(toCsvRow);')
    .test(true)
    .say(EXPORT_REPLY);
}

export function addTheme(log: ClaudeLog): ClaudeLog {
  return log
    .user(THEME_REQUEST)
    .read('src/settings/screen.tsx')
    .edit('src/settings/theme.css')
    .edit('src/settings/screen.tsx')
    .test(true)
    .say(THEME_REPLY);
}

export function addCommit(log: ClaudeLog): ClaudeLog {
  return log.user('commit and push').bash('git commit -am export && git push').say('Pushed.');
}
