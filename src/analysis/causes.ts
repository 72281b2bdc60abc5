import { mean } from 'simple-statistics';
import { groupBy } from '../base/group.ts';
import { fitLine } from '../statistics/line.ts';
import type { SlideOrStep } from '../statistics/shift.ts';
import {
  type Confounder,
  createGroupNamer,
  type DriftContext,
  findMixChange,
  findRulesFileChanges,
  findSetupChanges,
} from './confounders.ts';
import { type MeasuredSession, measuredValues } from './measures.ts';
import type { SessionTasks } from './session-work.ts';

/** A step change can be located to within about ten sessions, so look at twice that many on each side. */
const SESSIONS_AROUND_STEP = 20;
const MIN_SESSIONS_PER_PROJECT = 3;
/** Agents update every few days, so report a version only if its share of the sessions grew by at least this much. */
const MIN_VERSION_SHARE_GAIN = 0.5;
const WITHIN_PROJECT_ALPHA = 0.1;

export interface TrendCauses {
  /** What changed at the same time. This is only a correlation. */
  changed: Confounder[];
  /** True if the work moved between projects and the change disappears within each project. */
  explained_by_project_mix: boolean;
}

/** Names each session's project. Rare projects are pooled, because a one-session project would explain any value. */
function createPooledProjectNamer(work: SessionTasks[]): (each: SessionTasks) => string {
  const nameOf = createGroupNamer('project');
  const projects = groupBy(work, nameOf);
  return (each) =>
    (projects.get(nameOf(each))?.length ?? 0) < MIN_SESSIONS_PER_PROJECT ? 'other projects' : nameOf(each);
}

/** Whether at least half of the change remains after subtracting each project's mean from its sessions. */
function changeHoldsWithinProjects(
  series: MeasuredSession[],
  positions: number[],
  projectOf: (each: SessionTasks) => string,
): boolean {
  const byProject = groupBy(series.keys(), (at) => projectOf(series[at] as MeasuredSession));
  const centred = (values: number[]): number[] => {
    const result = [...values];
    for (const indices of byProject.values()) {
      const centre = mean(indices.map((at) => values[at] as number));
      for (const at of indices) result[at] = (values[at] as number) - centre;
    }
    return result;
  };
  const values = measuredValues(series);
  const within = fitLine(centred(values), centred(positions));
  return within.slope / fitLine(values, positions).slope >= 0.5 && within.pValue < WITHIN_PROJECT_ALPHA;
}

export function findTrendCauses(
  series: MeasuredSession[],
  { shape, at }: SlideOrStep,
  context: DriftContext,
): TrendCauses {
  const split = at ?? Math.floor(series.length / 2);
  const radius = shape === 'step' ? SESSIONS_AROUND_STEP : series.length;
  const around = (sessions: number): [MeasuredSession[], MeasuredSession[]] => [
    series.slice(Math.max(0, split - sessions), split),
    series.slice(split, split + sessions),
  ];
  const shifts = findSetupChanges(...around(radius), context).filter(
    ({ what, shares }) => what !== 'version' || !shares || shares[1] - shares[0] >= MIN_VERSION_SHARE_GAIN,
  );
  const projectOf = createPooledProjectNamer(series);
  const mix = findMixChange('project', projectOf, ...around(series.length));
  const positions = series.map((_, position) => (at === null ? position : Number(position >= at)));
  const isMix = mix.length > 0 && !changeHoldsWithinProjects(series, positions, projectOf);
  return {
    changed: [
      ...shifts,
      ...findRulesFileChanges(around(at === null ? series.length : SESSIONS_AROUND_STEP / 2 + 1).flat(), context),
      ...(isMix ? mix : findMixChange('project', projectOf, ...around(radius))),
    ],
    explained_by_project_mix: isMix,
  };
}
