import { alertsOf } from '../../../analysis/alerts.ts';
import type { Drift } from '../../../analysis/drift.ts';
import type { Selection } from '../../../analysis/selection.ts';
import { GROUPINGS } from '../../../analysis/session-work.ts';
import { startOfDay } from '../../../analysis/window.ts';
import { digest } from '../../../base/digest.ts';
import { groupBy } from '../../../base/group.ts';
import { type Entry, newEntry } from '../../../lessons/records.ts';
import { entryLocation } from './capture.ts';
import { driftTopic } from './topics.ts';

export interface DriftEntry {
  entry: Entry;
  /** A stored entry with the same topic, dated at or after this time, is a duplicate from an earlier report. */
  from: string;
}

/** An alert's entry points to the first task after a step change, or to the newest task for a gradual decline. */
export function driftEntries(trends: Drift[], { history, window, scope }: Selection): DriftEntry[] {
  const filters = Object.entries(scope.filters).flatMap(([name, value]) => (value ? `${name} ${value}` : []));
  const groupings = new Set(trends.flatMap(({ by }) => (by === 'all' ? [] : by)));
  const groups = new Map([...groupings].map((by) => [by, groupBy(history, GROUPINGS[by])]));
  return trends.flatMap((trend) => {
    const { by, group, metric, title, step, reaches_back_to } = trend;
    const [alert] = alertsOf([trend]);
    if (!alert) return [];
    const own = by === 'all' ? history : (groups.get(by)?.get(group) ?? []);
    const start = step ? own.find(({ time }) => time >= startOfDay(step.date, 'step')) : undefined;
    const located = start ?? own.at(-1);
    if (!located) return [];
    const names = new Set([...(by === 'all' ? [] : [`${by} ${group}`]), ...filters]);
    const topic = driftTopic(metric, title, [...names].join(', ') || 'all work');
    const id = digest(topic.key, located.task.id);
    return {
      entry: newEntry({
        ...entryLocation(located.session, located.task),
        id,
        source: 'drift',
        severity: 'high',
        text: alert.message,
        topic,
      }),
      from: new Date(reaches_back_to ? startOfDay(reaches_back_to, 'trend') : window.start).toISOString(),
    };
  });
}
