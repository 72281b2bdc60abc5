import { durationText, tokenCountText, UNKNOWN_VALUE_TEXT } from '../analysis/value-text.ts';
import { nullsLastComparator } from '../base/order.ts';
import { MATCH_KIND_TEXTS } from '../render/matches.ts';
import type { FoundSessionItem, SessionListItem } from '../render/page-data.ts';
import type { SearchQuery } from '../search/query.ts';
import { type ElementChild, element, link, withMatchesMarked } from './dom.ts';
import { linkWithList } from './url-state.ts';

/** A session, and the place in it that the list is about. */
export interface SessionRow extends SessionListItem, Partial<Pick<FoundSessionItem, 'matches'>> {
  task?: number;
  line?: number;
  /** The key of a set, if the place is the first evidence for it in the task. */
  find?: string;
}

interface SessionColumn {
  title: string;
  key:
    | 'time'
    | 'title'
    | 'project'
    | 'agent'
    | 'model'
    | 'tasks'
    | 'pushback'
    | 'tokens'
    | 'spend'
    | 'seconds'
    | 'fitness';
  /** CSS classes. `minor` columns are hidden on a narrow screen. */
  kind: string;
  cell(row: SessionRow): ElementChild | ElementChild[];
}

function renderRequest(row: SessionRow): ElementChild[] {
  const { id: session, title, name, task, line, find, matches = [] } = row;
  const place = matches[0] ?? { task, line };
  return [
    link(linkWithList({ session, task: place.task, line: place.line, find }), title || `Session ${name}`, {
      class: 'title',
      id: `row-${session}`,
    }),
    element(
      'span',
      { class: 'faint when' },
      [row.started, row.project, row.spend !== null && row.spendText].filter(Boolean).join(' · '),
    ),
  ];
}

function renderMatches({ id: session, matches = [] }: SessionRow, query: SearchQuery | null): HTMLElement[] {
  return matches.map(({ task, line, kind, text }) => {
    const speaker = element('span', { class: 'faint' }, `${MATCH_KIND_TEXTS[kind]}: `);
    return link(linkWithList({ session, task, line }), [speaker, ...withMatchesMarked(text, query)], {
      class: 'match',
    });
  });
}

const COLUMNS: SessionColumn[] = [
  { title: 'Started', key: 'time', kind: 'started minor', cell: ({ started }) => started },
  { title: 'Session', key: 'title', kind: 'request', cell: renderRequest },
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
  { title: 'Spend', key: 'spend', kind: 'number dollars minor', cell: ({ spendText }) => spendText },
  { title: 'Time', key: 'seconds', kind: 'number minor', cell: ({ seconds }) => durationText(seconds) },
  {
    title: 'Fitness',
    key: 'fitness',
    kind: 'number score',
    cell: ({ fitness, tone }) => ({ text: fitness.toFixed(2), tone }),
  },
];

/** `sort` is a column's key, after a minus for the largest first. Any other value leaves the order as it is. */
export function sortRows(rows: SessionRow[], sort: string): SessionRow[] {
  const key = COLUMNS.find((column) => column.key === sort.replace(/^-/, ''))?.key;
  return key ? rows.toSorted(nullsLastComparator((row) => row[key], sort.startsWith('-') ? -1 : 1)) : rows;
}

/** The first click puts the lowest fitness, the largest number or the newest date first, and sorts text from A. */
function renderHeader({ title, key, kind }: SessionColumn, sort: string): HTMLElement {
  const direction = sort === key ? 'ascending' : sort === `-${key}` ? 'descending' : null;
  const isDescendingNext = direction
    ? direction === 'ascending'
    : key === 'time' || (kind.includes('number') && key !== 'fitness');
  const href = linkWithList({ view: 'sessions', sort: isDescendingNext ? `-${key}` : key, page: '' });
  return element(
    'th',
    { class: kind, ...(direction && { 'aria-sort': direction }) },
    link(href, title, { id: `sort-${key}` }),
  );
}

export function renderSessionTable(
  rows: SessionRow[],
  sort: string,
  showsAgent: boolean,
  query: SearchQuery | null = null,
): HTMLElement {
  const columns = COLUMNS.filter(({ key }) => key !== 'agent' || showsAgent);
  const bodies = rows.map((row) => {
    const matches = renderMatches(row, query);
    const body = element(
      'tbody',
      {},
      element(
        'tr',
        {},
        columns.map(({ kind, cell }) => element('td', { class: kind }, cell(row))),
      ),
      matches.length > 0 &&
        element('tr', { class: 'matches' }, element('td', { colspan: String(columns.length) }, matches)),
    );
    body.addEventListener('click', ({ target }) => {
      const isSelecting = getSelection()?.isCollapsed === false;
      if (!(target as Element).closest('a') && !isSelecting) body.querySelector('a')?.click();
    });
    return body;
  });
  const head = element(
    'thead',
    {},
    element(
      'tr',
      {},
      columns.map((column) => renderHeader(column, sort)),
    ),
  );
  return element('table', { class: 'sessions' }, head, bodies);
}

export function hasSeveralAgents(rows: SessionRow[]): boolean {
  return rows.some(({ agent }) => agent !== rows[0]?.agent);
}
