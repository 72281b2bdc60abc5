import type { BreakdownBar, HeadlineFigure, PatternListItem, ReportView } from '../render/page-data.ts';
import { renderChartFigure } from './chart.ts';
import { CHANGE_KIND_LABELS } from './chart-marks.ts';
import { hasSparsePeriods } from './chart-options.ts';
import {
  card,
  collapsible,
  type ElementChild,
  element,
  noteParagraph,
  renderBlockElements,
  renderTableElement,
} from './dom.ts';
import { renderTaskSummary } from './session-dialog.ts';
import { renderSessionTable } from './session-table.ts';
import { hashLinkWith } from './url-state.ts';

const MAX_VISIBLE_ITEMS = 6;

function renderStatCard({ title, value, detail }: HeadlineFigure): HTMLElement {
  return element(
    'div',
    { class: 'card' },
    element('dt', {}, title),
    element('dd', { class: 'value' }, value),
    element('dd', { class: 'faint' }, detail),
  );
}

function renderBarList(list: BreakdownBar[], kind: string = ''): HTMLElement {
  const items = list.map(({ label, share, value, note, tone = '' }) => {
    const fill = element('span', { class: tone });
    fill.style.width = `${100 * share}%`;
    const track = element('span', { class: 'track' }, fill);
    return element(
      'li',
      {},
      element('span', {}, label),
      element('span', { class: 'faint note' }, note),
      element('b', {}, value),
      track,
    );
  });
  return element('ul', { class: `bars ${kind}` }, items);
}

function renderCollapsibleList(kind: string, items: HTMLElement[], noun: string): ElementChild[] {
  const rest = items.length > MAX_VISIBLE_ITEMS + 1 ? items.splice(MAX_VISIBLE_ITEMS) : [];
  return [
    element('ul', { class: kind }, items),
    rest.length > 0 && collapsible(`${rest.length} more ${noun}`, element('ul', { class: kind }, rest)),
  ];
}

function renderLegend(...entries: [kind: string, words: string][]): HTMLElement {
  return element(
    'p',
    { class: 'key faint' },
    entries.map(([kind, words]) => element('span', {}, element('i', { class: kind }), words)),
  );
}

function renderChangeList(changes: ReportView['changes']): ElementChild[] {
  if (changes.length === 0)
    return [noteParagraph('No change of the main model or the rules was found in this period.')];
  const items = changes.map(({ what, date, description }, at) =>
    element(
      'li',
      { class: what },
      element('span', { class: 'badge' }, String(at + 1)),
      element('span', {}, { text: `${date} · ${CHANGE_KIND_LABELS[what]}: `, tone: 'faint' }, description),
    ),
  );
  return [element('h3', {}, 'What changed'), ...renderCollapsibleList('changes', items, 'changes')];
}

function renderGroupTrendCard({ columns, rows, notes }: ReportView['groups']): ElementChild[] {
  if (notes.length === 0) return [];
  const linked = rows.map(({ filters, cells: [by = '', name = '', ...rest] }) => [
    by,
    element('a', { href: hashLinkWith(filters) }, name),
    ...rest,
  ]);

  return [
    card(
      'Fitness by project, agent and model',
      'whole groups',
      rows.length > 0 && renderTableElement(columns, linked),
      notes.map((note) => noteParagraph(note)),
    ),
  ];
}

function renderPatternItem({ id, title, state, detail, quote }: PatternListItem): HTMLElement {
  const caption = element(
    'div',
    { class: 'caption' },
    element('b', {}, title || `Pattern ${id}`),
    element('span', { class: 'pill' }, state),
  );
  return element('li', {}, caption, quote && element('blockquote', {}, quote), noteParagraph(`${detail} · ${id}`));
}

function renderPatternCard({ patterns, patternHint: hint }: ReportView): HTMLElement {
  const body =
    patterns.length > 0
      ? [...renderCollapsibleList('patterns', patterns.map(renderPatternItem), 'patterns'), noteParagraph(hint)]
      : noteParagraph('No correction keeps coming back in this window.');
  return card('Failure patterns', 'wide', body);
}

function renderAdviceCard({ actions, worth_reading }: ReportView): HTMLElement {
  const tasks = worth_reading.map((task) =>
    element(
      'a',
      { class: 'task-line', href: hashLinkWith({ session: task.session, task: String(task.number) }) },
      renderTaskSummary(task),
    ),
  );
  return card(
    'What to change',
    'narrow',
    actions.length > 0
      ? element(
          'ol',
          { class: 'advice' },
          actions.map((each) => element('li', {}, each)),
        )
      : noteParagraph('Nothing stands out.'),
    tasks.length > 0 && [element('h3', {}, 'Worth reading'), ...tasks],
  );
}

export function renderSections(view: ReportView, signal: AbortSignal): ElementChild[] {
  const { changes, breakdowns } = view;
  return [
    element(
      'section',
      { class: `verdict ${view.verdict.status}`, 'aria-label': 'Verdict' },
      element('p', {}, view.verdict.text),
      view.alerts.map((message) => noteParagraph(message)),
    ),
    element('dl', { class: 'figures' }, view.figures.map(renderStatCard)),
    view.figureNote !== '' && element('div', { class: 'notes' }, noteParagraph(view.figureNote)),
    view.groupTable.length > 0 && card('Groups', 'whole groups', renderBlockElements(view.groupTable)),
    element(
      'section',
      { class: 'card wide trend' },
      renderChartFigure(view.trend, changes, 'h2', signal),
      renderLegend(
        ['solid', 'fitness'],
        ...(hasSparsePeriods(view.trend) ? [['ring', 'few sessions'] as [string, string]] : []),
        ...(view.trend.target === null ? [] : [['dashed', 'target'] as [string, string]]),
        ['column', 'sessions'],
      ),
      renderChangeList(changes),
      collapsible('As a table', renderBlockElements(view.periods)),
    ),
    renderAdviceCard(view),
    card(
      'Drift, session by session',
      'whole',
      element(
        'div',
        { class: 'charts' },
        view.drift.map((chart) => renderChartFigure(chart, changes, 'h3', signal)),
      ),
      renderLegend(['dot', 'a session, or a few'], ['solid', 'moving mean'], ['dashed', 'trend']),
    ),
    card('Parts of fitness', 'third', renderBarList(breakdowns.components)),
    card('How tasks ended', 'third', renderBarList(breakdowns.outcomes)),
    card('How you reacted', 'third', renderBarList(breakdowns.reactions)),
    renderPatternCard(view),
    card(
      'Bad habits',
      'narrow',
      breakdowns.antipatterns.length > 0
        ? renderBarList(breakdowns.antipatterns, 'advised')
        : noteParagraph('None found.'),
    ),
    ...renderGroupTrendCard(view.groups),
    renderSessionTable(view.sessions),
    card('Recent work and cost', 'whole costs', renderBlockElements(view.costs)),
    element(
      'div',
      { class: 'notes' },
      view.notes.map((note) => noteParagraph(note)),
    ),
  ];
}
