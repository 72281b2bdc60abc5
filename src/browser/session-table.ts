import { durationText, tokenCountText, UNKNOWN_VALUE_TEXT } from '../analysis/value-text.ts';
import { nullsLastComparator } from '../base/order.ts';
import type { SessionListItem } from '../render/page-data.ts';
import { button, card, type ElementChild, element } from './dom.ts';
import { hashLinkWith } from './url-state.ts';

/** Only one page of rows is in the DOM at a time, so the table stays fast with many sessions. */
const ROWS_PER_PAGE = 25;

interface SessionColumn {
  title: string;
  key: keyof SessionListItem;
  /** CSS classes. `minor` columns are hidden on a phone. */
  kind: string;
  cell(row: SessionListItem): ElementChild | ElementChild[];
}

const COLUMNS: SessionColumn[] = [
  { title: 'Started', key: 'time', kind: 'started', cell: ({ started }) => started },
  {
    title: 'Session',
    key: 'intent',
    kind: 'request',
    cell: ({ id, intent, name }) => element('a', { href: hashLinkWith({ session: id }), title: name }, intent || name),
  },
  { title: 'Project', key: 'project', kind: 'name minor', cell: ({ project }) => project ?? UNKNOWN_VALUE_TEXT },
  { title: 'Agent', key: 'agent', kind: 'name minor', cell: ({ agent }) => agent },
  { title: 'Model', key: 'model', kind: 'name minor', cell: ({ model }) => model ?? UNKNOWN_VALUE_TEXT },
  { title: 'Tasks', key: 'tasks', kind: 'number minor', cell: ({ tasks }) => String(tasks) },
  {
    title: 'Pushback',
    key: 'pushback',
    kind: 'number minor',
    cell: ({ pushback }) => ({ text: String(pushback), tone: pushback > 0 ? 'strong' : 'faint' }),
  },
  { title: 'Tokens', key: 'tokens', kind: 'number minor', cell: ({ tokens }) => tokenCountText(tokens) },
  { title: 'Spend', key: 'spend', kind: 'number minor', cell: ({ spendText }) => spendText },
  { title: 'Time', key: 'seconds', kind: 'number minor', cell: ({ seconds }) => durationText(seconds) },
  {
    title: 'Fitness',
    key: 'fitness',
    kind: 'number score',
    cell: ({ fitness, tone }) => ({ text: fitness.toFixed(2), tone }),
  },
];

/** Kept at module level, so that the sort order survives a filter change. */
const sortOrder: { key: SessionColumn['key']; direction: number } = { key: 'time', direction: -1 };

function filterRows(rows: SessionListItem[], query: string): SessionListItem[] {
  const words = query.toLowerCase().split(/\s+/);
  return rows.filter(({ name, intent, project, agent, model, started }) => {
    const text = [name, intent, project, agent, model, started].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export function renderSessionTable(rows: SessionListItem[]): HTMLElement {
  const columns = COLUMNS.filter(({ key }) => key !== 'agent' || rows.some(({ agent }) => agent !== rows[0]?.agent));
  let [shown, first] = [rows, 0];
  const body = element('tbody');
  const count = element('span', { class: 'faint', role: 'status' });
  const search = element('input', { type: 'search', placeholder: 'Search', 'aria-label': 'Search the sessions' });
  const movePage = (by: number): void => {
    if (first + by >= 0 && first + by < shown.length) draw(first + by);
  };
  const [previous, next] = [
    button('Previous', () => movePage(-ROWS_PER_PAGE)),
    button('Next', () => movePage(ROWS_PER_PAGE)),
  ];
  const headers = columns.map(({ title, key, kind }) => {
    const sort = (): void => {
      // The first click puts the lowest fitness, the largest number or the newest date first, and sorts text from A.
      const defaultDirection = key === 'time' || (kind.includes('number') && key !== 'fitness') ? -1 : 1;
      sortOrder.direction = sortOrder.key === key ? -sortOrder.direction : defaultDirection;
      sortOrder.key = key;
      refresh();
    };
    return { key, cell: element('th', { class: kind }, button(title, sort)) };
  });

  function draw(from: number): void {
    first = from;
    const page = shown.slice(first, first + ROWS_PER_PAGE);
    body.replaceChildren(
      ...page.map((row) =>
        element(
          'tr',
          {},
          columns.map(({ kind, cell }) => element('td', { class: kind }, cell(row))),
        ),
      ),
    );
    const [start, end, all] = [first + 1, first + page.length, shown.length].map((each) =>
      each.toLocaleString('en-US'),
    );
    count.textContent = page.length > 0 ? `${start}–${end} of ${all}` : 'No matching sessions';
    // Use aria-disabled, because a disabled button loses keyboard focus.
    previous.ariaDisabled = String(first === 0);
    next.ariaDisabled = String(first + ROWS_PER_PAGE >= shown.length);
  }

  function refresh(): void {
    shown = filterRows(rows, search.value).sort(
      nullsLastComparator(
        (row) => (sortOrder.key === 'intent' ? row.intent || row.name : row[sortOrder.key]),
        sortOrder.direction,
      ),
    );
    for (const { key, cell } of headers)
      cell.ariaSort = key !== sortOrder.key ? null : sortOrder.direction === 1 ? 'ascending' : 'descending';
    draw(0);
  }

  search.addEventListener('input', refresh);
  body.addEventListener('click', ({ target }) => {
    if (!(target as Element).closest('a')) (target as Element).closest('tr')?.querySelector('a')?.click();
  });
  refresh();
  const grid = element(
    'table',
    {},
    element(
      'thead',
      {},
      element(
        'tr',
        {},
        headers.map(({ cell }) => cell),
      ),
    ),
    body,
  );
  return card('Sessions', 'sessions', search, grid, element('div', { class: 'pager' }, count, previous, next));
}
