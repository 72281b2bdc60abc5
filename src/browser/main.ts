import type { InitialData, ReportView, SessionDetails } from '../render/page-data.ts';
import { sessionPartName, viewPartName } from '../render/part-names.ts';
import { button, type Child, card, drawBlocks, element, noteParagraph } from './dom.ts';
import { loadPart } from './load-part.ts';
import { sectionsOf } from './sections.ts';
import { sessionDialog, showSession } from './session-dialog.ts';
import { toolbar } from './toolbar.ts';
import { currentUrlState, linkTo } from './url-state.ts';

const initialData: InitialData = JSON.parse(document.getElementById('opening')?.textContent ?? '');
const filterBar = toolbar(initialData);
const main = element('main');
const errorBox = element('div', { role: 'alert' });
const dialog = sessionDialog();
let shown: { part: string; controller: AbortController } | undefined;
let navigationCount = 0;

function emptyCard({ live, whyEmpty }: InitialData): Child {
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
    link ? element('p', {}, 'No tasks in this window. ', link) : drawBlocks(whyEmpty),
  );
}

function clear(): void {
  shown?.controller.abort();
  shown = undefined;
  main.replaceChildren();
}

function show(part: string, view: ReportView | null): void {
  clear();
  shown = { part, controller: new AbortController() };
  main.append(
    element('div', { class: 'grid' }, view ? sectionsOf(view, shown.controller.signal) : emptyCard(initialData)),
  );
}

/** Updates the page to match the URL. A response is ignored if a newer navigation has started. */
async function navigate(): Promise<void> {
  const [navigationId, state] = [++navigationCount, currentUrlState()];
  const part = viewPartName(state);
  filterBar.show(state);
  errorBox.replaceChildren();
  main.ariaBusy = 'true';
  try {
    if (part !== shown?.part) {
      const view = part === viewPartName({}) ? initialData.view : await loadPart<ReportView>(part, initialData);
      if (navigationId === navigationCount) show(part, view);
    }
    const details = state.session && (await loadPart<SessionDetails>(sessionPartName(state.session), initialData));
    if (navigationId !== navigationCount) return;
    if (details) showSession(dialog, details, state.task);
    else dialog.close();
  } catch (error) {
    if (navigationId !== navigationCount) return;
    // Clear the old view, which would otherwise look like the result for the new filters.
    if (part !== shown?.part) clear();
    const back = element('a', { href: '#?' }, 'Show everything');
    errorBox.append(element('p', { class: 'alert' }, `Could not load that: ${(error as Error).message} `, back));
    errorBox.scrollIntoView({ block: 'nearest' });
  }
  main.ariaBusy = null;
}

const title = element(
  'div',
  {},
  element('h1', {}, element('span', { class: 'brand' }, 'obs'), ' Health report'),
  noteParagraph(initialData.facts.join(' · ')),
);
const privacy = initialData.hasText ? 'This page quotes transcripts.' : 'This page holds no transcript text.';
document.body.prepend(
  button('Skip to the sessions', () => main.querySelector<HTMLElement>('.sessions input')?.focus(), { class: 'skip' }),
  element('header', {}, title, filterBar.node),
  errorBox,
  main,
  element(
    'footer',
    {},
    noteParagraph(
      `Fitness judges what the log shows: reactions, checks and waste. It does not judge the code. ${privacy}`,
    ),
  ),
  dialog,
);
dialog.addEventListener('close', () => currentUrlState().session && location.replace(linkTo({})));
addEventListener('hashchange', navigate);
void navigate();
