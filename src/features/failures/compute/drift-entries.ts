import { buildAlerts } from '../../../analysis/alerts.ts';
import type { GroupTrend } from '../../../analysis/drift.ts';
import type { Selection } from '../../../analysis/selection.ts';
import { distinctGroupNames, GROUP_NAME_GETTERS } from '../../../analysis/session-work.ts';
import { parseDayStart } from '../../../analysis/window.ts';
import { digest } from '../../../base/digest.ts';
import { groupBy } from '../../../base/group.ts';
import { createFailureEntry, type FailureEntry } from '../../../lessons/records.ts';
import { isExplicitPath } from '../../../session/folder-spelling.ts';
import { buildEntryLocation } from './capture.ts';
import { buildDriftTopic } from './topics.ts';

export interface DriftAlertEntry {
  entry: FailureEntry;
  /** A stored entry with the same topic, dated at or after this time, is a duplicate from an earlier report. */
  from: string;
}

/** One failure entry per alert, at the first task after a step change, or at the newest task for a gradual decline. */
export function buildDriftAlertEntries(trends: GroupTrend[], { history, window, scope }: Selection): DriftAlertEntry[] {
  // A path such as `.` means another project in each folder, so the topic names the projects.
  const { project } = scope.filters;
  const named =
    project && isExplicitPath(project)
      ? { ...scope.filters, project: distinctGroupNames(history, 'project').join(' and ') }
      : scope.filters;
  const filters = Object.entries(named).flatMap(([name, value]) => (value ? `${name} ${value}` : []));
  const groupings = new Set(trends.flatMap(({ by }) => (by === 'all' ? [] : by)));
  const groups = new Map([...groupings].map((by) => [by, groupBy(history, GROUP_NAME_GETTERS[by])]));
  return trends.flatMap((trend) => {
    const { by, group, metric, title, step, reaches_back_to } = trend;
    const [alert] = buildAlerts([trend]);
    if (!alert) return [];
    const own = by === 'all' ? history : (groups.get(by)?.get(group) ?? []);
    const start = step ? own.find(({ time }) => time >= parseDayStart(step.date, 'step')) : undefined;
    const located = start ?? own.at(-1);
    if (!located) return [];
    const names = new Set([...(by === 'all' ? [] : [`${by} ${group}`]), ...filters]);
    const topic = buildDriftTopic(metric, title, [...names].join(', ') || 'all work');
    const id = digest(topic.key, located.task.id);
    return {
      entry: createFailureEntry({
        ...buildEntryLocation(located.session, located.task),
        id,
        source: 'drift',
        severity: 'high',
        text: alert.message,
        topic,
      }),
      from: new Date(reaches_back_to ? parseDayStart(reaches_back_to, 'trend') : window.start).toISOString(),
    };
  });
}
