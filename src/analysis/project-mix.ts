import { groupBy } from '../base/group.ts';
import { stratifiedDifference } from '../statistics/stratified.ts';
import { type Confounder, createGroupNamer, findMixChange } from './confounders.ts';
import type { MeasuredSession } from './measures.ts';
import type { SessionTasks } from './session-work.ts';
import { UNIT_SCALES, type Unit } from './units.ts';
import { type ClusterKey, clusterSessions, weightedMean } from './work-days.ts';

const MIN_SESSIONS_PER_PROJECT = 3;
const MIN_SHARE_WITHIN_PROJECTS = 0.5;
/** The p-values that confirm a change within projects: one that is most of the overall change, and any other. */
const WITHIN_PROJECT_ALPHAS = { most: 0.1, some: 0.01 };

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

/** Whether the sides differ only because the work moved between projects, as the projects do not show it themselves. */
export function isExplainedByProjectMix(
  before: MeasuredSession[],
  after: MeasuredSession[],
  unit: Unit,
  clusterKey?: ClusterKey,
): boolean {
  const projectOf = createPooledProjectNamer([...before, ...after]);
  const [earlier, later] = [groupBy(before, projectOf), groupBy(after, projectOf)];
  if (new Set([...earlier.keys(), ...later.keys()]).size === 1) return false;
  const valuesOf = (sessions: MeasuredSession[]): number[] =>
    clusterSessions(sessions, clusterKey).map(({ value }) => value);
  const strata = [...later].flatMap(([project, sessions]) => {
    const own = earlier.get(project);
    return own ? { having: valuesOf(sessions), lacking: valuesOf(own) } : [];
  });
  if (strata.length === 0) return true;
  const { having, lacking, test } = stratifiedDifference(strata);
  const [within, pValue] = [having - lacking, test?.pValue ?? 1];
  const share = within / (weightedMean(after) - weightedMean(before));
  if (share >= MIN_SHARE_WITHIN_PROJECTS)
    return pValue >= WITHIN_PROJECT_ALPHAS.most && findProjectMove(before, after).length > 0;
  return !(share > 0 && pValue < WITHIN_PROJECT_ALPHAS.some && Math.abs(within) >= UNIT_SCALES[unit].smallestEffect);
}
