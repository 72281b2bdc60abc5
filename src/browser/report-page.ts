import { FILTER_NAMES } from '../analysis/window.ts';
import { DAY_MS } from '../base/time.ts';
import type { ReportPartWithChoices, TrendChart } from '../render/page-data.ts';
import { card, type ElementChild, element, link, renderBlockElements, viewHeading } from './dom.ts';
import { renderOverview } from './overview.ts';
import { renderToolbar } from './toolbar.ts';
import { currentUrlState, linkTo, linkToList } from './url-state.ts';

function renderEmptyCard(
  { whyEmpty, newestTask, window, combinations }: ReportPartWithChoices,
  isServed: boolean,
): HTMLElement {
  const state = currentUrlState();
  const say = (...parts: ElementChild[]): HTMLElement => card('Nothing to show', 'whole', element('p', {}, parts));
  if (FILTER_NAMES.some((name) => state[name]) && combinations.length > 0)
    return say(
      'No task in this window fits these filters. ',
      link(linkTo({ project: '', agent: '', model: '' }), 'Clear the filters'),
    );
  if (!isServed) return card('Nothing to show', 'whole', renderBlockElements(whyEmpty));
  if (newestTask === null)
    return card(
      'Waiting for the first session',
      'whole',
      element('p', {}, 'It will be shown here as soon as an agent has answered.'),
    );
  const newest = link(
    linkTo({ days: window.days, until: newestTask }),
    `See the ${window.days} days up to ${newestTask}`,
  );
  return say('No tasks in this window. ', newest);
}

/** A trend reaches back before the window. The server can list those days too, in a window of their own. */
function linkOfPoint([from, to, session]: TrendChart['spans'][number], windowStart: string, isServed: boolean): string {
  if (session !== undefined) return linkTo({ session });
  const days = (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
  return linkToList(isServed && from < windowStart ? { days, until: to } : { from, to });
}

/** Aborting `signal` destroys the charts. */
export function renderReportPage(
  report: ReportPartWithChoices,
  isServed: boolean,
  signal: AbortSignal,
): ElementChild[] {
  const { view, window } = report;
  const context = { changes: view?.changes ?? [], signal };
  return [
    viewHeading('Health report', 'unseen'),
    renderToolbar(report, isServed ? window : null),
    ...(view
      ? renderOverview(view, { ...context, linkOfPoint: (span) => linkOfPoint(span, window.from, isServed) })
      : [renderEmptyCard(report, isServed)]),
  ];
}
