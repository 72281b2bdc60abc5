import type { SessionDetails, TaskListItem } from '../render/page-data.ts';
import { button, type ElementChild, element, noteParagraph, renderBlockElements } from './dom.ts';

export function renderTaskSummary({ number, fitness, intent, problems }: TaskListItem): ElementChild[] {
  return [
    element('span', { class: 'score' }, fitness),
    element(
      'span',
      { class: 'about' },
      element('span', { class: 'intent' }, intent),
      element('span', { class: 'faint' }, `Task ${number}: ${problems}`),
    ),
  ];
}

/** A task can have thousands of steps, so it is not drawn until it is opened. */
function renderTaskDetails(task: SessionDetails['tasks'][number], isOpen: boolean): HTMLDetailsElement {
  const details = element(
    'details',
    { class: 'task' },
    element('summary', { class: 'task-line' }, renderTaskSummary(task)),
  );
  const fill = (): void => details.append(element('div', { class: 'receipt' }, renderBlockElements(task.blocks)));
  if (isOpen) fill();
  else details.addEventListener('toggle', fill, { once: true });
  details.open = isOpen;
  return details;
}

export function createSessionDialog(): HTMLDialogElement {
  const dialog = element('dialog', { 'aria-labelledby': 'session-title' });
  // The content covers the whole dialog, so a click on the dialog element itself is a click on the backdrop.
  dialog.addEventListener('click', ({ target }) => target === dialog && dialog.close());
  return dialog;
}

export function showSession(
  dialog: HTMLDialogElement,
  { title, facts, tasks, totals }: SessionDetails,
  selectedTask?: string,
): void {
  const details = tasks.map((task) =>
    renderTaskDetails(task, tasks.length === 1 || String(task.number) === selectedTask),
  );
  const heading = element('div', {}, element('h2', { id: 'session-title' }, title), noteParagraph(facts));
  dialog.replaceChildren(
    element(
      'header',
      {},
      heading,
      button('Close', () => dialog.close()),
    ),
    element('div', { class: 'sheet' }, renderBlockElements(totals), details),
  );
  if (!dialog.open) dialog.showModal();
  if (selectedTask)
    details
      .find(({ open }) => open)
      ?.querySelector('summary')
      ?.focus();
}
