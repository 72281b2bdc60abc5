import { buildAdvice } from '../../../analysis/advice.ts';
import { missingDataNotes } from '../../../analysis/notes.ts';
import { summariseTasks } from '../../../analysis/overview.ts';
import { percentText } from '../../../analysis/value-text.ts';
import { plural } from '../../../base/excerpt.ts';
import { meanOfKnown } from '../../../base/numbers.ts';
import { formatDecimal, shortPath, sparkline, stepCountsText } from '../../../render/figures.ts';
import { clipToWidth, type StyledText, type TerminalPage, withTone } from '../../../render/page.ts';
import { fitnessWithTargetText, signalCountsText } from '../../../render/scorecard.ts';
import { renderComponentBars, renderSessionHeading } from '../../../render/sections.ts';
import { isPushback } from '../../../signals/signal.ts';
import { type Snapshot, shouldAlert } from '../compute/snapshot.ts';
import type { WatchEvent, WatchState } from '../watch.ts';
import { riskText } from './status-line.ts';

/** The indent, plus the widest label and the gap after it. */
const LABEL_WIDTH = 11;

function recentSessionsText({ recent }: WatchState): StyledText {
  if (!recent?.length) return withTone('faint', 'no other session of this project');
  const values = recent.map(({ fitness }) => fitness);
  return `${sparkline(values)}  the last ${plural(values.length, 'session')}, mean ${formatDecimal(meanOfKnown(values))}`;
}

function riskRows({ risk, metrics }: Snapshot): StyledText[][] {
  const { profile } = metrics.scorer;
  const text = `${riskText(risk, profile)}${profile === 'calibrated' ? ' chance that you push back' : ''}${risk.high ? ', high' : ''}`;
  const reasons = risk.reasons.length > 0 ? `: ${risk.reasons.join(', ')}` : '';
  return [
    ['Risk', risk.high ? withTone('bad', text + reasons) : text + reasons],
    ...(risk.action === null ? [] : [['', withTone(risk.high ? 'strong' : 'faint', risk.action)]]),
  ];
}

function renderFigures(page: TerminalPage, state: WatchState, snapshot: Snapshot): void {
  const { metrics } = snapshot;
  const tasks = metrics.task_metrics;
  const oneRow = (text: string): string => clipToWidth(text, page.terminal.columns - LABEL_WIDTH);
  const lastSignal = tasks.flatMap((task) => task.user_signals).at(-1);
  renderSessionHeading(page, metrics);
  const counts = `${plural(tasks.length, 'task')}; steps: ${stepCountsText(metrics.totals)}`;
  page.paragraph(
    [...fitnessWithTargetText(metrics.session_average_fitness, state.target), withTone('faint', ` · ${counts}`)],
    '',
  );
  page.gap();
  renderComponentBars(page, summariseTasks(tasks), tasks.length);
  page.gap();
  page.table(
    [{}, { share: 1, wrap: true }],
    [
      ...(lastSignal && shouldAlert(lastSignal)
        ? [[withTone('bad', 'Alert'), withTone('bad', oneRow(`frustration: ${lastSignal.text}`))]]
        : []),
      ['Replies', signalCountsText(metrics)],
      ['Recent', recentSessionsText(state)],
      ...riskRows(snapshot),
      ['Improve', buildAdvice(tasks, 'numbers')[0] ?? 'Nothing stands out.'],
      ...missingDataNotes([metrics]).map((note) => ['Note', withTone('faint', note)]),
    ],
  );
}

/** Formats an event as a row of the feed. Returns null if the figures above the feed already show it. */
export function feedRow(event: WatchEvent): StyledText[] | null {
  const row = (what: StyledText, text: string): StyledText[] => [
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
      return row(withTone('fair', 'bad habit'), [event.message, event.subject].filter(Boolean).join(': '));
    case 'withdrawn':
      return row(withTone('faint', 'withdrawn'), event.message);
    case 'risk':
      return row(withTone('bad', 'high risk'), event.reasons.join(', '));
    default:
      return null;
  }
}

/** Fills the remaining height with the newest feed rows. */
export function renderDashboard(page: TerminalPage, state: WatchState, feed: StyledText[][], height: number): void {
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
