import type { InitialData, ReportView, SessionDetails } from '../render/page-data.ts';
import { sessionPartName, viewPartName } from '../render/part-names.ts';
import { button, card, type ElementChild, element, noteParagraph, renderBlockElements } from './dom.ts';
import { loadReportPart } from './load-part.ts';
import { renderSections } from './sections.ts';
import { createSessionDialog, showSession } from './session-dialog.ts';
import { createToolbar } from './toolbar.ts';
import { currentUrlState, hashLinkWith } from './url-state.ts';

const initialData: InitialData = JSON.parse(document.getElementById('opening')?.textContent ?? '');
const filterBar = createToolbar(initialData);
const main = element('main');
const errorBox = element('div', { role: 'alert' });
const dialog = createSessionDialog();
let shownView: { part: string; controller: AbortController } | undefined;
let navigationCount = 0;

function renderEmptyCard({ live, whyEmpty }: InitialData): ElementChild {
  const link =
    live?.newest_task &&
    element(
      'a',
      {
        href: `?${new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(location.search)), days: `${live.days}`, until: live.newest_task })}`,
      },
      `See the ${live.days} days up to ${live.newest_task}`,
    );
  return card(
    'Nothing to show',
    'whole',
    link ? element('p', {}, 'No tasks in this window. ', link) : renderBlockElements(whyEmpty),
  );
}

function clearView(): void {
  shownView?.controller.abort();
  shownView = undefined;
  main.replaceChildren();
}

function showView(part: string, view: ReportView | null): void {
  clearView();
  shownView = { part, controller: new AbortController() };
  main.append(
    element(
      'div',
      { class: 'grid' },
      view ? renderSections(view, shownView.controller.signal) : renderEmptyCard(initialData),
    ),
  );
}

/** Updates the page to match the URL. A response is ignored if a newer navigation has started. */
async function syncPageWithUrl(): Promise<void> {
  const [navigationId, state] = [++navigationCount, currentUrlState()];
  const part = viewPartName(state);
  filterBar.show(state);
  errorBox.replaceChildren();
  main.ariaBusy = 'true';
  try {
    if (part !== shownView?.part) {
      const view = part === viewPartName({}) ? initialData.view : await loadReportPart<ReportView>(part, initialData);
      if (navigationId === navigationCount) showView(part, view);
    }
    const details =
      state.session && (await loadReportPart<SessionDetails>(sessionPartName(state.session), initialData));
    if (navigationId !== navigationCount) return;
    if (details) showSession(dialog, details, state.task);
    else dialog.close();
  } catch (error) {
    if (navigationId !== navigationCount) return;
    // Loading failed, so clear the old view. It would otherwise look like the result for the new filters.
    if (part !== shownView?.part) clearView();
    const back = element('a', { href: '#?' }, 'Show everything');
    errorBox.append(element('p', { class: 'alert' }, `Could not load that: ${(error as Error).message} `, back));
    errorBox.scrollIntoView({ block: 'nearest' });
  }
  main.ariaBusy = null;
}

const titleBlock = element(
  'div',
  {},
  element('h1', {}, element('span', { class: 'brand' }, 'obs'), ' Health report'),
  noteParagraph(initialData.facts.join(' · ')),
);
const privacyNote = initialData.hasText ? 'This page quotes transcripts.' : 'This page holds no transcript text.';
document.body.prepend(
  button('Skip to the sessions', () => main.querySelector<HTMLElement>('.sessions input')?.focus(), { class: 'skip' }),
  element('header', {}, titleBlock, filterBar.node),
  errorBox,
  main,
  element(
    'footer',
    {},
    noteParagraph(
      `Fitness judges what the log shows: reactions, checks and waste. It does not judge the code. ${privacyNote}`,
    ),
  ),
  dialog,
);
dialog.addEventListener('close', () => currentUrlState().session && location.replace(hashLinkWith({})));
addEventListener('hashchange', syncPageWithUrl);
void syncPageWithUrl();
