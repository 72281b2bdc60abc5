import { plural, withCommas } from '../base/excerpt.ts';
import { clamp } from '../base/numbers.ts';
import type { ReportPart, SearchPart } from '../render/page-data.ts';
import { parseQuery } from '../search/query.ts';
import { type ElementChild, element, link, noteParagraph, viewHeading } from './dom.ts';
import { hasSeveralAgents, renderSessionTable, type SessionRow, sortRows } from './session-table.ts';
import { currentUrlState, linkToList, linkWithList, type UrlState } from './url-state.ts';

/** Only one page of rows is drawn at a time, so the table stays fast with many sessions. */
const ROWS_PER_PAGE = 25;

/** A narrow screen has no room for most column headers. */
const ORDERS = {
  '-time': 'Newest first',
  time: 'Oldest first',
  fitness: 'Lowest fitness',
  '-fitness': 'Highest fitness',
  '-pushback': 'Most pushback',
  '-spend': 'Highest spend',
  '-tokens': 'Most tokens',
};

interface SessionListing {
  title: string;
  rows: SessionRow[];
  /** Says why there are no rows, or that there are more. */
  note?: string;
}

export function listFoundSessions(words: string, { sessions, hasMore }: SearchPart, hasText: boolean): SessionListing {
  const none = hasText
    ? 'No message, reply or error has all of these words.'
    : 'The text is hidden, so only a session’s id can be found.';
  const more = `These are the best ${withCommas(sessions.length)}. Add a word or a filter to find others.`;
  return {
    title: `Sessions with “${words.replace(/^"([^"]*)"$/, '$1')}”`,
    rows: sessions,
    note: sessions.length === 0 ? none : hasMore ? more : undefined,
  };
}

/** The sessions behind a figure, those of some days, or all of them. */
export function listSessions({ view, window }: ReportPart, { show, from, to = from }: UrlState): SessionListing {
  const all = view?.sessions ?? [];
  const none = 'No session in this window fits.';
  if (show) {
    const set = view && Object.hasOwn(view.sets, show) ? view.sets[show] : undefined;
    const rows = (set?.members ?? []).map(([row, task, line]) => ({
      ...(all[row] as SessionRow),
      task,
      line,
      find: line ? undefined : show,
    }));
    return { title: set?.title ?? 'Sessions', rows, note: rows.length === 0 ? none : undefined };
  }
  if (!from || !to) return { title: 'Sessions', rows: all, note: all.length === 0 ? none : undefined };
  const rows = all.flatMap((row) => {
    const [task] = row.work.find(([, day]) => day >= from && day <= to) ?? [];
    return task === undefined ? [] : { ...row, task };
  });
  const earlier = `This report holds only the sessions from ${window.from} on. A trend also uses earlier ones.`;
  return {
    title: from === to ? `Sessions on ${from}` : `Sessions from ${from} to ${to}`,
    rows,
    note: from < window.from ? earlier : rows.length === 0 ? none : undefined,
  };
}

function renderOrderSelect(sort: string, isSearch: boolean): HTMLElement {
  const orders = Object.entries({ ...(isSearch && { '': 'Best match' }), ...ORDERS });
  const select = element(
    'select',
    { id: 'order', class: 'order', 'aria-label': 'Order' },
    orders.map(([value, words]) => new Option(words, value, false, value === sort)),
  );
  select.addEventListener('change', () => location.assign(linkWithList({ sort: select.value, page: '' })));
  return select;
}

function renderPager(page: number, pageCount: number, count: number): HTMLElement {
  const [first, last] = [(page - 1) * ROWS_PER_PAGE + 1, Math.min(count, page * ROWS_PER_PAGE)];
  const step = (label: string, to: number): ElementChild =>
    to >= 1 &&
    to <= pageCount &&
    link(linkWithList({ view: 'sessions', page: to > 1 ? to : '' }), label, { class: 'button' });
  return element(
    'div',
    { class: 'pager' },
    element('span', { class: 'faint' }, `${withCommas(first)}–${withCommas(last)} of ${withCommas(count)}`),
    step('Previous', page - 1),
    step('Next', page + 1),
  );
}

export function renderSessionList({ title, rows, note }: SessionListing): HTMLElement {
  const { q, show, from, sort = q ? '' : '-time', page: given } = currentUrlState();
  const pageCount = Math.ceil(rows.length / ROWS_PER_PAGE);
  const page = clamp(Math.floor(Number(given)) || 1, 1, Math.max(1, pageCount));
  const shown = sortRows(rows, sort).slice((page - 1) * ROWS_PER_PAGE, page * ROWS_PER_PAGE);
  return element(
    'section',
    { class: 'card list' },
    element(
      'div',
      { class: 'caption' },
      viewHeading(title),
      element(
        'p',
        { class: 'faint count' },
        plural(rows.length, 'session'),
        (q || show || from) !== undefined && [' · ', link(linkToList(), 'Show all')],
      ),
      rows.length > 1 && renderOrderSelect(sort, q !== undefined),
    ),
    note !== undefined && noteParagraph(note),
    rows.length > 0 && [
      renderSessionTable(shown, sort, hasSeveralAgents(rows), q ? parseQuery(q) : null),
      renderPager(page, pageCount, rows.length),
    ],
  );
}
