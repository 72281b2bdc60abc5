import { adviceFor } from '../analysis/advice.ts';
import { coverageNotes } from '../analysis/notes.ts';
import { overviewOf } from '../analysis/overview.ts';
import { percentText } from '../analysis/value-text.ts';
import { plural } from '../base/excerpt.ts';
import { meanOfKnown } from '../base/numbers.ts';
import { isAlarming, type Snapshot } from '../live/snapshot.ts';
import type { WatchEvent, WatchState } from '../pipeline/watch.ts';
import { isPushback } from '../signals/signal.ts';
import { fixed, shortPath, sparkline, stepCounts } from './figures.ts';
import { clip, type Page, type Text, toned } from './page.ts';
import { againstTarget, signalsText } from './scorecard.ts';
import { componentBars, sessionHeading } from './sections.ts';
import { riskText } from './status-line.ts';

/** The indent, and the widest label with its gap. */
const LABEL_WIDTH = 11;

function recentText({ recent }: WatchState): Text {
  if (!recent?.length) return toned('faint', 'no other session of this project');
  const values = recent.map(({ fitness }) => fitness);
  return `${sparkline(values)}  the last ${plural(values.length, 'session')}, mean ${fixed(meanOfKnown(values))}`;
}

function riskRows({ risk, metrics }: Snapshot): Text[][] {
  const { profile } = metrics.scorer;
  const text = `${riskText(risk, profile)}${profile === 'calibrated' ? ' chance of pushback' : ''}${risk.high ? ', high' : ''}`;
  const reasons = risk.reasons.length > 0 ? `: ${risk.reasons.join(', ')}` : '';
  return [
    ['Risk', risk.high ? toned('bad', text + reasons) : text + reasons],
    ...(risk.action === null ? [] : [['', toned(risk.high ? 'strong' : 'faint', risk.action)]]),
  ];
}

function renderFigures(page: Page, state: WatchState, snapshot: Snapshot): void {
  const { metrics } = snapshot;
  const tasks = metrics.task_metrics;
  const oneRow = (text: string): string => clip(text, page.terminal.columns - LABEL_WIDTH);
  const lastSaid = tasks.flatMap((task) => task.user_signals).at(-1);
  sessionHeading(page, metrics);
  const counts = `${plural(tasks.length, 'task')}; steps: ${stepCounts(metrics.totals)}`;
  page.paragraph([...againstTarget(metrics.session_average_fitness, state.target), toned('faint', ` · ${counts}`)], '');
  page.gap();
  componentBars(page, overviewOf(tasks), tasks.length);
  page.gap();
  page.table(
    [{}, { share: 1, wrap: true }],
    [
      ...(lastSaid && isAlarming(lastSaid)
        ? [[toned('bad', 'Alert'), toned('bad', oneRow(`frustration: ${lastSaid.text}`))]]
        : []),
      ['Signals', signalsText(metrics)],
      ['Recent', recentText(state)],
      ...riskRows(snapshot),
      ['Improve', adviceFor(tasks, 'numbers')[0] ?? 'Nothing stands out.'],
      ...coverageNotes([metrics]).map((note) => ['Note', toned('faint', note)]),
    ],
  );
}

/** Null for an event that the figures already show. */
export function feedRow(news: WatchEvent): Text[] | null {
  const row = (what: Text, text: string): Text[] => [toned('faint', 'task' in news ? `#${news.task}` : ''), what, text];
  switch (news.event) {
    case 'task':
      return row('task', news.intent);
    case 'alert':
      return row(toned('bad', 'alert'), `frustration (${percentText(news.confidence)}): ${news.text}`);
    case 'signal':
      if (news.signal === 'positive') return row(toned('good', news.signal), news.text);
      return isPushback(news.signal) && !isAlarming(news) ? row(toned('fair', news.signal), news.text) : null;
    case 'finding':
      return row(toned('fair', 'finding'), [news.message, news.subject].filter(Boolean).join(': '));
    case 'withdrawn':
      return row(toned('faint', 'withdrawn'), news.message);
    case 'risk':
      return row(toned('bad', 'high risk'), news.reasons.join(', '));
    default:
      return null;
  }
}

/** The newest rows of the feed take what is left of the height. */
export function renderDashboard(page: Page, state: WatchState, feed: Text[][], height: number): void {
  const { snapshot, source, trouble } = state;
  if (!snapshot) {
    page.heading(source === null ? 'Waiting for a session to start' : 'Waiting for an answered prompt');
    if (source !== null)
      page.paragraph(toned('faint', [shortPath(source, page.terminal), trouble ?? []].flat().join(': ')));
    return;
  }
  renderFigures(page, state, snapshot);
  const room = height - page.height - 1;
  if (room < 1 || feed.length === 0) return;
  page.gap();
  page.table([{ align: 'right' }, {}, { share: 1 }], feed.slice(-room));
}
