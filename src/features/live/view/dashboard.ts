import { adviceFor } from '../../../analysis/advice.ts';
import { coverageNotes } from '../../../analysis/notes.ts';
import { overviewOf } from '../../../analysis/overview.ts';
import { percentText } from '../../../analysis/value-text.ts';
import { plural } from '../../../base/excerpt.ts';
import { meanOfKnown } from '../../../base/numbers.ts';
import { fixed, shortPath, sparkline, stepCounts } from '../../../render/figures.ts';
import { clip, type Page, type Text, withTone } from '../../../render/page.ts';
import { fitnessWithTarget, signalsText } from '../../../render/scorecard.ts';
import { componentBars, sessionHeading } from '../../../render/sections.ts';
import { isPushback } from '../../../signals/signal.ts';
import { type Snapshot, shouldAlert } from '../compute/snapshot.ts';
import type { WatchEvent, WatchState } from '../watch.ts';
import { riskText } from './status-line.ts';

/** The indent, plus the widest label and the gap after it. */
const LABEL_WIDTH = 11;

function recentText({ recent }: WatchState): Text {
  if (!recent?.length) return withTone('faint', 'no other session of this project');
  const values = recent.map(({ fitness }) => fitness);
  return `${sparkline(values)}  the last ${plural(values.length, 'session')}, mean ${fixed(meanOfKnown(values))}`;
}

function riskRows({ risk, metrics }: Snapshot): Text[][] {
  const { profile } = metrics.scorer;
  const text = `${riskText(risk, profile)}${profile === 'calibrated' ? ' chance of pushback' : ''}${risk.high ? ', high' : ''}`;
  const reasons = risk.reasons.length > 0 ? `: ${risk.reasons.join(', ')}` : '';
  return [
    ['Risk', risk.high ? withTone('bad', text + reasons) : text + reasons],
    ...(risk.action === null ? [] : [['', withTone(risk.high ? 'strong' : 'faint', risk.action)]]),
  ];
}

function renderFigures(page: Page, state: WatchState, snapshot: Snapshot): void {
  const { metrics } = snapshot;
  const tasks = metrics.task_metrics;
  const oneRow = (text: string): string => clip(text, page.terminal.columns - LABEL_WIDTH);
  const lastSignal = tasks.flatMap((task) => task.user_signals).at(-1);
  sessionHeading(page, metrics);
  const counts = `${plural(tasks.length, 'task')}; steps: ${stepCounts(metrics.totals)}`;
  page.paragraph(
    [...fitnessWithTarget(metrics.session_average_fitness, state.target), withTone('faint', ` · ${counts}`)],
    '',
  );
  page.gap();
  componentBars(page, overviewOf(tasks), tasks.length);
  page.gap();
  page.table(
    [{}, { share: 1, wrap: true }],
    [
      ...(lastSignal && shouldAlert(lastSignal)
        ? [[withTone('bad', 'Alert'), withTone('bad', oneRow(`frustration: ${lastSignal.text}`))]]
        : []),
      ['Signals', signalsText(metrics)],
      ['Recent', recentText(state)],
      ...riskRows(snapshot),
      ['Improve', adviceFor(tasks, 'numbers')[0] ?? 'Nothing stands out.'],
      ...coverageNotes([metrics]).map((note) => ['Note', withTone('faint', note)]),
    ],
  );
}

/** Returns null for an event that the figures above the feed already show. */
export function feedRow(event: WatchEvent): Text[] | null {
  const row = (what: Text, text: string): Text[] => [
    withTone('faint', 'task' in event ? `#${event.task}` : ''),
    what,
    text,
  ];
  switch (event.event) {
    case 'task':
      return row('task', event.intent);
    case 'alert':
      return row(withTone('bad', 'alert'), `frustration (${percentText(event.confidence)}): ${event.text}`);
    case 'signal':
      if (event.signal === 'positive') return row(withTone('good', event.signal), event.text);
      return isPushback(event.signal) && !shouldAlert(event) ? row(withTone('fair', event.signal), event.text) : null;
    case 'finding':
      return row(withTone('fair', 'finding'), [event.message, event.subject].filter(Boolean).join(': '));
    case 'withdrawn':
      return row(withTone('faint', 'withdrawn'), event.message);
    case 'risk':
      return row(withTone('bad', 'high risk'), event.reasons.join(', '));
    default:
      return null;
  }
}

/** Fills the remaining height with the newest feed rows. */
export function renderDashboard(page: Page, state: WatchState, feed: Text[][], height: number): void {
  const { snapshot, source, trouble } = state;
  if (!snapshot) {
    page.heading(source === null ? 'Waiting for a session to start' : 'Waiting for an answered prompt');
    if (source !== null)
      page.paragraph(withTone('faint', [shortPath(source, page.terminal), trouble ?? []].flat().join(': ')));
    return;
  }
  renderFigures(page, state, snapshot);
  const rowsLeft = height - page.height - 1;
  if (rowsLeft < 1 || feed.length === 0) return;
  page.gap();
  page.table([{ align: 'right' }, {}, { share: 1 }], feed.slice(-rowsLeft));
}
