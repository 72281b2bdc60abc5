import type { SessionDetails, ShownVerdict, TaskDetails } from '../render/page-data.ts';
import { parseQuery } from '../search/query.ts';
import { type ConversationContext, renderEntry } from './conversation.ts';
import {
  card,
  collapsible,
  type ElementChild,
  element,
  link,
  noteParagraph,
  renderBlockElements,
  viewHeading,
} from './dom.ts';
import type { Labeller } from './label-controls.ts';
import { findTarget } from './session-target.ts';
import { currentUrlState, isListState, linkTo, linkWithList } from './url-state.ts';

function renderVerdictText({ text, evidence }: ShownVerdict, session: string): HTMLElement {
  const show = evidence && link(linkWithList({ session, ...evidence }), 'See where', { class: 'evidence' });
  return element('p', { class: 'work-verdict' }, text, show && [' ', show]);
}

function renderTaskIndex({ id: session, tasks }: SessionDetails): HTMLElement {
  const items = tasks.map(({ number, fitness, title }) =>
    element(
      'li',
      {},
      link(
        linkWithList({ session, task: number }),
        [
          element('span', { class: 'score' }, fitness),
          element('span', { class: 'intent' }, `${number}. ${title || 'Hidden'}`),
        ],
        { class: 'task-line' },
      ),
    ),
  );
  return card('Tasks', 'index', element('ul', {}, items));
}

function renderTask(task: TaskDetails, count: number, context: ConversationContext, isTarget: boolean): HTMLElement {
  const { number, verdict, entries, score } = task;
  const title =
    count > 1
      ? link(linkWithList({ session: context.session, task: number }), `Task ${number} of ${count}`)
      : 'Conversation';
  const arithmetic = collapsible(`score-${number}`, 'Cost, what shipped, and how the score adds up', () =>
    renderBlockElements(score),
  );
  arithmetic.className = 'arithmetic';
  return element(
    'section',
    { class: `card task${isTarget ? ' target' : ''}`, ...(isTarget && { tabindex: '-1' }) },
    element('h2', {}, title),
    count > 1 && renderVerdictText(verdict, context.session),
    element(
      'div',
      { class: 'conversation' },
      entries.map((entry) => renderEntry(entry, context)),
    ),
    arithmetic,
  );
}

export function renderSessionPage(details: SessionDetails, labeller: Labeller | null): ElementChild[] {
  const { id, title, facts, source, verdict, figures, tasks } = details;
  const state = currentUrlState();
  const query = state.q ? parseQuery(state.q) : null;
  const target = findTarget(tasks, state, query);
  const back = isListState(state) ? link(linkWithList(), '← Back to the list') : link(linkTo(), '← Overview');
  const isTargetTask = ({ number }: TaskDetails): boolean =>
    !target && tasks.length > 1 && String(number) === state.task;
  return [
    element('div', { class: 'session-head' }, element('p', {}, back), viewHeading(title), noteParagraph(facts)),
    element(
      'section',
      { class: `verdict is-${verdict.status}`, 'aria-label': 'Verdict' },
      renderVerdictText(verdict, id),
    ),
    element(
      'dl',
      { class: 'facts' },
      figures.map(([name, value]) => element('div', {}, element('dt', {}, name), element('dd', {}, value))),
    ),
    tasks.length > 1 && renderTaskIndex(details),
    ...tasks.map((task) =>
      renderTask(task, tasks.length, { session: id, task: task.number, target, query, labeller }, isTargetTask(task)),
    ),
    element('div', { class: 'notes' }, noteParagraph(`Line numbers refer to ${source}`)),
  ];
}
