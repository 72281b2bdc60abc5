import { groupBy } from '../base/group.ts';
import { type Confounder, createGroupNamer, findMixChange } from './confounders.ts';
import type { MeasuredSession } from './measures.ts';
import type { SessionTasks } from './session-work.ts';
import { weightedMean } from './work-days.ts';

const MIN_SESSIONS_PER_PROJECT = 3;
/** If more of a change is left within the projects, their mix had too little part in it to be an explanation. */
const MAX_SHARE_LEFT = 0.75;
/** The change has already passed a stricter test, and subtracting the projects' means also removes part of a real one. */
export const WITHIN_PROJECT_ALPHA = 0.05;

/** Names each session's project. Rare projects are pooled, because a one-session project would explain any value. */
function createPooledProjectNamer(work: SessionTasks[]): (each: SessionTasks) => string {
  const nameOf = createGroupNamer('project');
  const projects = groupBy(work, nameOf);
  return (each) =>
    (projects.get(nameOf(each))?.length ?? 0) < MIN_SESSIONS_PER_PROJECT ? 'other projects' : nameOf(each);
}

/** The move of the work between projects, if at least `minShare` of the sessions moved. */
export function findProjectMove(before: SessionTasks[], after: SessionTasks[], minShare?: number): Confounder[] {
  return findMixChange('project', createPooledProjectNamer([...before, ...after]), before, after, minShare);
}

/**
 * Whether the sides differ only because the work moved between projects. `showsChange` tests the sides again, after
 * each project's mean has been taken from its sessions.
 */
export function isExplainedByProjectMix(
  before: MeasuredSession[],
  after: MeasuredSession[],
  showsChange: (before: MeasuredSession[], after: MeasuredSession[]) => boolean,
): boolean {
  const both = [...before, ...after];
  const projectOf = createPooledProjectNamer(both);
  const means = new Map(Array.from(groupBy(both, projectOf), ([project, own]) => [project, weightedMean(own)]));
  const centre = (side: MeasuredSession[]): MeasuredSession[] =>
    side.map((each) => ({ ...each, value: each.value - (means.get(projectOf(each)) ?? 0) }));
  const [earlier, later] = [centre(before), centre(after)];
  const shareLeft = (weightedMean(later) - weightedMean(earlier)) / (weightedMean(after) - weightedMean(before));
  return shareLeft < MAX_SHARE_LEFT && !showsChange(earlier, later);
}
