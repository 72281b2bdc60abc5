import { type DriftContext, groupNamer } from '../../../analysis/confounders.ts';
import type { SessionWork } from '../../../analysis/session-work.ts';
import { localDate } from '../../../analysis/window.ts';
import { groupBy, mostCommon } from '../../../base/group.ts';
import { clamp } from '../../../base/numbers.ts';
import type { TimelineChange } from '../../../render/page-data.ts';
import type { RecordedFix } from '../../failures/index.ts';

/**
 * A model change is confirmed over at least this many sessions, and more in a long series, so that trying a model does
 * not count.
 */
const MIN_LOOKAHEAD = 5;
const MAX_LOOKAHEAD = 200;
const LOOKAHEAD_DIVISOR = 20;

/** Finds the points where a different model takes over most sessions. `work` must be oldest first. */
function modelChanges(work: SessionWork[]): TimelineChange[] {
  const named = work.filter(({ tasks }) => tasks.some((task) => task.model !== null));
  const models = named.map(groupNamer('model'));
  const lookahead = clamp(Math.round(models.length / LOOKAHEAD_DIVISOR), MIN_LOOKAHEAD, MAX_LOOKAHEAD);
  const changes: TimelineChange[] = [];
  let since = 0;
  for (const [at, model] of models.entries()) {
    if (model === models[since] || model !== models[at + 1]) continue;
    const ahead = models.slice(at, at + lookahead);
    if (ahead.filter((each) => each === model).length <= Math.max(MIN_LOOKAHEAD, ahead.length) / 2) continue;
    const before = mostCommon(models.slice(since, at));
    // Ignore a change away from a model that only the very first session used.
    if (at > 1 && before !== model)
      changes.push({ what: 'model', time: (named[at] as SessionWork).time, description: `${before} → ${model}` });
    since = at;
  }
  return changes;
}

/** Includes only changes that a later session in the same project could have read. */
function ruleChanges(
  work: SessionWork[],
  { revisionsFor }: DriftContext,
  recordedFixes: RecordedFix[],
): TimelineChange[] {
  const start = work[0]?.time ?? 0;
  const projects = [...groupBy(work, ({ session }) => session.project)];
  const commits = projects.flatMap(([project, projectWork]) => {
    const last = projectWork.at(-1) as SessionWork;
    const revisions = revisionsFor(last.session).filter(({ time }) => time > start && time <= last.time);
    return [...groupBy(revisions, ({ time }) => localDate(time)).values()].map((ofDay): TimelineChange => {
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

/** Oldest first. */
export function changesDuring(
  work: SessionWork[],
  context: DriftContext,
  recordedFixes: RecordedFix[],
): TimelineChange[] {
  return [...modelChanges(work), ...ruleChanges(work, context, recordedFixes)].sort((a, b) => a.time - b.time);
}
