import type { Bar, Figure, PatternListItem, ReportView } from '../render/page-data.ts';
import { chartFigure } from './chart.ts';
import { CHANGE_NAMES } from './chart-marks.ts';
import { hasSparsePeriods } from './chart-options.ts';
import { type Child, card, collapsible, drawBlocks, element, noteParagraph, table } from './dom.ts';
import { taskSummary } from './session-dialog.ts';
import { sessionTable } from './session-table.ts';
import { linkTo } from './url-state.ts';

const MAX_VISIBLE_ITEMS = 6;

function figureCard({ title, value, detail }: Figure): HTMLElement {
  return element(
    'div',
    { class: 'card' },
    element('dt', {}, title),
    element('dd', { class: 'value' }, value),
    element('dd', { class: 'faint' }, detail),
  );
}

function bars(list: Bar[], kind: string = ''): HTMLElement {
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

function collapsibleList(kind: string, items: HTMLElement[], noun: string): Child[] {
  const rest = items.length > MAX_VISIBLE_ITEMS + 1 ? items.splice(MAX_VISIBLE_ITEMS) : [];
  return [
    element('ul', { class: kind }, items),
    rest.length > 0 && collapsible(`${rest.length} more ${noun}`, element('ul', { class: kind }, rest)),
  ];
}

function legend(...entries: [kind: string, words: string][]): HTMLElement {
  return element(
    'p',
    { class: 'key faint' },
    entries.map(([kind, words]) => element('span', {}, element('i', { class: kind }), words)),
  );
}

function changeList(changes: ReportView['changes']): Child[] {
  if (changes.length === 0)
    return [noteParagraph('No change of the main model or the rules was found in this period.')];
  const items = changes.map(({ what, date, description }, at) =>
    element(
      'li',
      { class: what },
      element('span', { class: 'badge' }, String(at + 1)),
      element('span', {}, { text: `${date} · ${CHANGE_NAMES[what]}: `, tone: 'faint' }, description),
    ),
  );
  return [element('h3', {}, 'What changed'), ...collapsibleList('changes', items, 'changes')];
}

function groupTable({ columns, rows, untested }: ReportView['groups']): Child[] {
  if (rows.length === 0 && !untested) return [];
  const linked = rows.map(({ filters, cells: [by = '', name = '', ...rest] }) => [
    by,
    element('a', { href: linkTo(filters) }, name),
    ...rest,
  ]);
  const explanation =
    'n is the number of sessions; * includes sessions before the window. The status is corrected for the number of trends tested, so a small p alone is not enough.';
  return [
    card(
      'Fitness by project, agent and model',
      'whole groups',
      rows.length > 0 && [table(columns, linked), noteParagraph(explanation)],
      untested && noteParagraph(untested),
    ),
  ];
}

function patternItem({ id, title, state, detail, quote }: PatternListItem): HTMLElement {
  const caption = element(
    'div',
    { class: 'caption' },
    element('b', {}, title || `Pattern ${id}`),
    element('span', { class: 'pill' }, state),
  );
  return element('li', {}, caption, quote && element('blockquote', {}, quote), noteParagraph(`${detail} · ${id}`));
}

function patternCard(patterns: PatternListItem[]): HTMLElement {
  const hint = [
    'The evidence: ',
    element('code', {}, 'obs failures show <id>'),
    '. Draft rules: ',
    element('code', {}, 'obs suggest'),
  ];
  const body =
    patterns.length > 0
      ? [...collapsibleList('patterns', patterns.map(patternItem), 'patterns'), noteParagraph(hint)]
      : noteParagraph('No correction keeps coming back in this window.');
  return card('Failure patterns', 'wide', body);
}

function withCommand(advice: string): Child[] {
  const [, words = advice, command] = /^(.*?: )(obs .*)$/.exec(advice) ?? [];
  return [words, command ? element('code', {}, command) : null];
}

function adviceCard({ recommendations, worth_reading }: ReportView): HTMLElement {
  const tasks = worth_reading.map((task) =>
    element(
      'a',
      { class: 'task-line', href: linkTo({ session: task.session, task: String(task.number) }) },
      taskSummary(task),
    ),
  );
  return card(
    'What to change',
    'narrow',
    recommendations.length > 0
      ? element(
          'ol',
          { class: 'advice' },
          recommendations.map((each) => element('li', {}, withCommand(each))),
        )
      : noteParagraph('Nothing stands out.'),
    tasks.length > 0 && [element('h3', {}, 'Most worth reading'), ...tasks],
  );
}

export function sectionsOf(view: ReportView, signal: AbortSignal): Child[] {
  const { changes, breakdowns } = view;
  return [
    ...view.alerts.map((message) => element('p', { class: 'alert' }, element('b', {}, 'Alert '), message)),
    element('dl', { class: 'figures' }, view.figures.map(figureCard)),
    element(
      'section',
      { class: 'card wide trend' },
      chartFigure(view.trend, changes, 'h2', signal),
      legend(
        ['solid', 'fitness'],
        ...(hasSparsePeriods(view.trend) ? [['ring', 'few sessions'] as [string, string]] : []),
        ['dashed', 'target'],
        ['column', 'sessions'],
      ),
      changeList(changes),
      collapsible('As a table', drawBlocks(view.periods)),
    ),
    adviceCard(view),
    card(
      'Drift, session by session',
      'whole',
      element(
        'div',
        { class: 'charts' },
        view.drift.map((chart) => chartFigure(chart, changes, 'h3', signal)),
      ),
      legend(['dot', 'a session, or a few'], ['solid', 'moving mean'], ['dashed', 'fitted line or step']),
    ),
    card('Components of fitness', 'third', bars(breakdowns.components)),
    card('How tasks ended', 'third', bars(breakdowns.outcomes)),
    card('How you reacted', 'third', bars(breakdowns.reactions)),
    patternCard(view.patterns),
    card(
      'Antipatterns',
      'narrow',
      breakdowns.antipatterns.length > 0 ? bars(breakdowns.antipatterns, 'advised') : noteParagraph('None found.'),
    ),
    ...groupTable(view.groups),
    sessionTable(view.sessions),
    card('Recent work and cost', 'whole costs', drawBlocks(view.costs)),
    element(
      'div',
      { class: 'notes' },
      view.notes.map((note) => noteParagraph(note)),
    ),
  ];
}
