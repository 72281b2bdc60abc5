import type { Opening, SessionSheet, View } from '../render/html/page-data.ts';
import { sessionPart, viewPart } from '../render/html/part-names.ts';
import { button, type Child, card, drawBlocks, element, remark } from './dom.ts';
import { loadPart } from './parts.ts';
import { currentPlace, linkTo } from './place.ts';
import { sectionsOf } from './sections.ts';
import { sessionDialog, showSession } from './session-dialog.ts';
import { toolbar } from './toolbar.ts';

const opening: Opening = JSON.parse(document.getElementById('opening')?.textContent ?? '');
const tools = toolbar(opening);
const main = element('main');
const trouble = element('div', { role: 'alert' });
const dialog = sessionDialog();
let shown: { part: string; ending: AbortController } | undefined;
let visits = 0;

function emptyCard({ live, whyEmpty }: Opening): Child {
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
  shown?.ending.abort();
  shown = undefined;
  main.replaceChildren();
}

function show(part: string, view: View | null): void {
  clear();
  shown = { part, ending: new AbortController() };
  main.append(element('div', { class: 'grid' }, view ? sectionsOf(view, shown.ending.signal) : emptyCard(opening)));
}

/** Brings the page in line with its address. An answer that comes after a later visit began is dropped. */
async function visit(): Promise<void> {
  const [own, place] = [++visits, currentPlace()];
  const part = viewPart(place);
  tools.show(place);
  trouble.replaceChildren();
  main.ariaBusy = 'true';
  try {
    if (part !== shown?.part) {
      const view = part === viewPart({}) ? opening.view : await loadPart<View>(part, opening);
      if (own === visits) show(part, view);
    }
    const sheet = place.session && (await loadPart<SessionSheet>(sessionPart(place.session), opening));
    if (own !== visits) return;
    if (sheet) showSession(dialog, sheet, place.task);
    else dialog.close();
  } catch (error) {
    if (own !== visits) return;
    // What is on show would be taken for what the filters say.
    if (part !== shown?.part) clear();
    const back = element('a', { href: '#?' }, 'Show everything');
    trouble.append(element('p', { class: 'alert' }, `Could not load that: ${(error as Error).message} `, back));
    trouble.scrollIntoView({ block: 'nearest' });
  }
  main.ariaBusy = null;
}

const title = element(
  'div',
  {},
  element('h1', {}, element('span', { class: 'brand' }, 'obs'), ' Health report'),
  remark(opening.facts.join(' · ')),
);
const privacy = opening.hasText ? 'This page quotes transcripts.' : 'This page holds no transcript text.';
document.body.prepend(
  button('Skip to the sessions', () => main.querySelector<HTMLElement>('.sessions input')?.focus(), { class: 'skip' }),
  element('header', {}, title, tools.node),
  trouble,
  main,
  element(
    'footer',
    {},
    remark(`Fitness judges what the log shows: reactions, checks and waste. It does not judge the code. ${privacy}`),
  ),
  dialog,
);
dialog.addEventListener('close', () => currentPlace().session && location.replace(linkTo({})));
addEventListener('hashchange', visit);
void visit();
