import { plural } from '../base/excerpt.ts';
import type { InitialData, SessionDetails } from '../render/page-data.ts';
import { button, type ElementChild, element, link, noteParagraph, viewHeading } from './dom.ts';
import { createHeader } from './header.ts';
import type { LabelChange, Labeller } from './label-controls.ts';
import { Positions } from './position.ts';
import { renderReportPage } from './report-page.ts';
import { createSavedSource } from './saved-source.ts';
import { SERVED_SOURCE } from './served-source.ts';
import { listFoundSessions, listSessions, renderSessionList } from './session-list.ts';
import { renderSessionPage } from './session-page.ts';
import { renderToolbar } from './toolbar.ts';
import {
  currentUrlState,
  isListState,
  linkTo,
  moveQueryToFragment,
  reportStateOf,
  type UrlState,
} from './url-state.ts';

const WAITING_POLL_MS = 2000;

const { hasText, canLabel, saved }: InitialData = JSON.parse(document.getElementById('opening')?.textContent ?? '');
const source = saved ? createSavedSource(saved) : SERVED_SOURCE;
const header = createHeader(hasText);
const main = element('main');
const announcement = element('p', { class: 'unseen', role: 'status' });
const positions = new Positions();
/** The last part of each kind, so that Back, a sort or a link within a session loads nothing. */
const loaded: Map<string, { key: string; part: unknown }> = new Map();
let shown = new AbortController();
let navigationCount = 0;

async function loadPart<Part>(kind: string, from: unknown, load: () => Promise<Part>): Promise<Part> {
  const [key, last] = [JSON.stringify(from), loaded.get(kind)];
  if (last?.key === key) return last.part as Part;
  const part = await load();
  loaded.set(kind, { key, part });
  return part;
}

/** Draws the session again with its new scores, and keeps the message where it is on the screen. */
async function saveLabel(before: SessionDetails, message: string, change: LabelChange): Promise<void> {
  const others = (await source.label?.({ session: before.id, message, ...change })) ?? 0;
  const after = await source.session(before.id);
  const state = currentUrlState();
  loaded.clear();
  const summary = (): HTMLElement | null => document.getElementById(`open-${message}`);
  if (!summary()) return;
  const [top, { focus }] = [summary()?.getBoundingClientRect().top ?? 0, positions.leave()];
  loaded.set('session', { key: JSON.stringify(state.session), part: after });
  main.replaceChildren(renderSession(after));
  scrollBy(0, (summary()?.getBoundingClientRect().top ?? top) - top);
  (document.getElementById(focus) ?? summary())?.focus({ preventScroll: true });
  const fitness = `The session’s fitness ${after.fitness === before.fitness ? 'is still' : `went from ${before.fitness} to`} ${after.fitness}.`;
  const also = others > 0 ? ` ${plural(others, 'other message')} in nearly the same words changed too.` : '';
  document.getElementById(`result-${message}`)?.replaceChildren(`Saved. ${fitness}${also}`);
}

function createLabeller(details: SessionDetails): Labeller | null {
  if (!canLabel) return null;
  if (!saved) return { save: (message, change) => saveLabel(details, message, change) };
  return saved.labelCommand === null ? null : { command: saved.labelCommand };
}

function renderSession(details: SessionDetails): HTMLElement {
  return element('div', { class: 'session' }, renderSessionPage(details, createLabeller(details)));
}

/** Loads what the address asks for, and returns a function that draws it. */
async function loadView(state: UrlState): Promise<(signal: AbortSignal) => ElementChild[] | HTMLElement> {
  const { session, q } = state;
  if (session) {
    const details = await loadPart('session', session, () => source.session(session));
    return () => renderSession(details);
  }
  const scope = reportStateOf(state);
  if (q?.trim()) {
    const found = await loadPart('search', [q, scope], () => source.search(q.trim(), scope));
    return () => [renderToolbar(found, null), renderSessionList(listFoundSessions(q, found, hasText))];
  }
  const report = await loadPart('report', scope, () => source.report(scope));
  if (!saved && report.newestTask === null) waitForFirstSession(scope);
  if (isListState(state))
    return () => [renderToolbar(report, saved ? null : report.window), renderSessionList(listSessions(report, state))];
  return (signal) => renderReportPage(report, !saved, signal);
}

function waitForFirstSession(scope: UrlState): void {
  const navigation = navigationCount;
  loaded.clear();
  setTimeout(async () => {
    const report = navigation === navigationCount ? await source.report(scope).catch(() => null) : null;
    if (navigation !== navigationCount) return;
    if (report?.newestTask) await showAddress();
    else waitForFirstSession(scope);
  }, WAITING_POLL_MS);
}

function renderError({ message }: Error): ElementChild[] {
  const { session } = currentUrlState();
  const back = session ? link(linkTo(), 'Go to the overview') : link('#?', 'Show everything');
  const text = `Could not load ${session ? `session ${session}` : 'that'}: ${message.replace(/[^.?]$/, '$&.')} `;
  return [viewHeading('Not found', 'unseen'), element('p', { class: 'alert', role: 'alert' }, text, back)];
}

/** Browsers keep and sync titles, so they hold no transcript text and no search words. */
function tabTitleFor(state: UrlState): string {
  if (state.session) return `Session ${state.session}`;
  if (state.q) return 'Search';
  return isListState(state) ? 'Sessions' : (main.querySelector('h1')?.textContent ?? '');
}

/** Makes the page match the address. A response is ignored if a newer navigation has started. */
async function showAddress(): Promise<void> {
  const [navigation, state] = [++navigationCount, currentUrlState()];
  header.show(state);
  main.setAttribute('aria-busy', 'true');
  const draw = await loadView(state).catch((error) => () => renderError(error));
  if (navigation !== navigationCount) return;
  const left = positions.leave();
  shown.abort();
  shown = new AbortController();
  const view = draw(shown.signal);
  main.replaceChildren(Array.isArray(view) ? element('div', { class: 'grid' }, view) : view);
  main.removeAttribute('aria-busy');
  document.title = `${tabTitleFor(state)} · obs`;
  announcement.textContent = main.querySelector('.count')?.firstChild?.textContent ?? '';
  positions.arrive(main, left);
}

const privacyNote = hasText ? 'This page quotes transcripts.' : 'This page holds no transcript text.';
main.append(noteParagraph('Loading…'));
document.body.prepend(
  button('Skip to the content', () => main.querySelector('h1')?.focus(), { class: 'skip' }),
  header.node,
  main,
  element(
    'footer',
    {},
    noteParagraph(
      `Fitness judges what the log shows: reactions, checks and waste. It does not judge the code. ${privacyNote}`,
    ),
    announcement,
  ),
);
moveQueryToFragment();
addEventListener('hashchange', showAddress);
void showAddress();
