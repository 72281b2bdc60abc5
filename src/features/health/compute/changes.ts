import { createGroupNamer, type DriftContext } from '../../../analysis/confounders.ts';
import type { SessionTasks } from '../../../analysis/session-work.ts';
import { formatLocalDate } from '../../../analysis/window.ts';
import { groupBy, mostCommon } from '../../../base/group.ts';
import { clamp } from '../../../base/numbers.ts';
import type { TimelineChange } from '../../../render/page-data.ts';
import type { RecordedFix } from '../../failures/index.ts';

/**
 * A model change is confirmed over at least this many sessions, and more in a long series, so that trying a model does
 * not count.
 */
const MIN_LOOKAHEAD_SESSIONS = 5;
const MAX_LOOKAHEAD_SESSIONS = 200;
const LOOKAHEAD_DIVISOR = 20;

/** Finds the points where a different model takes over most sessions. `work` must be oldest first. */
function findModelChanges(work: SessionTasks[]): TimelineChange[] {
  const named = work.filter(({ tasks }) => tasks.some((task) => task.model !== null));
  const models = named.map(createGroupNamer('model'));
  const lookahead = clamp(
    Math.round(models.length / LOOKAHEAD_DIVISOR),
    MIN_LOOKAHEAD_SESSIONS,
    MAX_LOOKAHEAD_SESSIONS,
  );
  const changes: TimelineChange[] = [];
  let since = 0;
  for (const [at, model] of models.entries()) {
    if (model === models[since] || model !== models[at + 1]) continue;
    const ahead = models.slice(at, at + lookahead);
    if (ahead.filter((each) => each === model).length <= Math.max(MIN_LOOKAHEAD_SESSIONS, ahead.length) / 2) continue;
    const before = mostCommon(models.slice(since, at));
    // Ignore a change away from a model that only the very first session used.
    if (at > 1 && before !== model)
      changes.push({ what: 'model', time: (named[at] as SessionTasks).time, description: `${before} → ${model}` });
    since = at;
  }
  return changes;
}

/** Commits to rules files, and recorded fixes, that a later session in the same project could have been affected by. */
function findRuleChangesAndFixes(
  work: SessionTasks[],
  { revisionsFor }: DriftContext,
  recordedFixes: RecordedFix[],
): TimelineChange[] {
  const start = work[0]?.time ?? 0;
  const projects = [...groupBy(work, ({ session }) => session.project)];
  const commits = projects.flatMap(([project, projectWork]) => {
    const last = projectWork.at(-1) as SessionTasks;
    const revisions = revisionsFor(last.session).filter(({ time }) => time > start && time <= last.time);
    return [...groupBy(revisions, ({ time }) => formatLocalDate(time)).values()].map((ofDay): TimelineChange => {
      const all = (key: 'file' | 'commit'): string => [...new Set(ofDay.map((each) => each[key]))].join(', ');
      const description = `${all('file')}${projects.length > 1 ? ` of ${project}` : ''} (commit ${all('commit')})`;
      return { what: 'rule', time: ofDay[0]?.time ?? start, description };
    });
  });
  const affectsWork = ({ time, projects: fixedProjects }: RecordedFix): boolean =>
    time > start &&
    work.some((each) => each.time >= time && (fixedProjects?.includes(each.session.project ?? '') ?? true));
  const fixes = recordedFixes
    .filter(affectsWork)
    .map(({ time, title }): TimelineChange => ({ what: 'rule', time, description: `Fix for "${title}"` }));
  return [...commits, ...fixes];
}

/** The model changes, rule changes and fixes during these sessions, oldest first. */
export function findTimelineChanges(
  work: SessionTasks[],
  context: DriftContext,
  recordedFixes: RecordedFix[],
): TimelineChange[] {
  return [...findModelChanges(work), ...findRuleChangesAndFixes(work, context, recordedFixes)].sort(
    (a, b) => a.time - b.time,
  );
}
