import { groupBy } from '../base/group.ts';
import { total } from '../base/numbers.ts';
import { type Confounder, createGroupNamer, findMixChange } from './confounders.ts';
import type { MeasuredSession } from './measures.ts';
import type { SessionTasks } from './session-work.ts';
import { type ClusterKey, clusterSessions, weightedMean } from './work-days.ts';

const MIN_SESSIONS_PER_PROJECT = 3;
/** A project whose share of the work doubled counts as new if it has fewer days than this before the change. */
const MIN_EARLIER_DAYS = 3;
/** The mix does not matter if the projects show this much of the change, and few of the later sessions are in new ones. */
const MIN_SHARE_WITHIN_PROJECTS = 0.75;
const MAX_SHARE_OF_NEW_PROJECTS = 0.15;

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
 * Whether the sides differ only because the work moved between projects. If the mix may matter, `showsChange` tests the
 * sides again: without the projects that are on one side only, and with each project's mean taken from its sessions.
 */
export function isExplainedByProjectMix(
  before: MeasuredSession[],
  after: MeasuredSession[],
  showsChange: (before: MeasuredSession[], after: MeasuredSession[]) => boolean,
  clusterKey?: ClusterKey,
): boolean {
  const projectOf = createPooledProjectNamer([...before, ...after]);
  const [earlierByProject, laterByProject] = [groupBy(before, projectOf), groupBy(after, projectOf)];
  const shared = [...earlierByProject].flatMap(([project, earlier]) => {
    const later = laterByProject.get(project);
    const isNew =
      clusterSessions(earlier, clusterKey).length < MIN_EARLIER_DAYS &&
      earlier.length / before.length < (later?.length ?? 0) / after.length / 2;
    return later && !isNew ? { project, earlier, later } : [];
  });
  if (shared.length === 0) return true;
  const changes = shared.map(({ earlier, later }) => ({
    value: weightedMean(later) - weightedMean(earlier),
    weight: 1 / (1 / earlier.length + 1 / later.length),
  }));
  const shareWithin = weightedMean(changes) / (weightedMean(after) - weightedMean(before));
  const shareOfNewProjects = 1 - total(shared.map(({ later }) => later.length)) / after.length;
  if (shareWithin >= MIN_SHARE_WITHIN_PROJECTS && shareOfNewProjects <= MAX_SHARE_OF_NEW_PROJECTS) return false;

  const means = new Map(shared.map(({ project, earlier, later }) => [project, weightedMean([...earlier, ...later])]));
  const centre = (side: MeasuredSession[]): MeasuredSession[] =>
    side.flatMap((each) => {
      const mean = means.get(projectOf(each));
      return mean === undefined ? [] : { ...each, value: each.value - mean };
    });
  return !showsChange(centre(before), centre(after));
}
