import { mean } from 'simple-statistics';
import { groupBy } from '../base/group.ts';
import { fitLine } from '../statistics/line.ts';
import type { Shift } from '../statistics/shift.ts';
import {
  type Confounder,
  confoundersBetween,
  type DriftContext,
  groupNamer,
  rulesChangedDuring,
  shareShift,
} from './confounders.ts';
import { type Observation, valuesOf } from './measures.ts';
import type { SessionWork } from './session-work.ts';

/** A step change can be located to within about ten sessions, so look at twice that many on each side. */
const SESSIONS_AROUND_STEP = 20;
const MIN_SESSIONS_PER_PROJECT = 3;
/** Agents update every few days, so report a version only if its share of the sessions grew by at least this much. */
const MIN_VERSION_SHARE_GAIN = 0.5;
const WITHIN_PROJECT_ALPHA = 0.1;

export interface Causes {
  /** What changed at the same time. This is only a correlation. */
  changed: Confounder[];
  /** True if the work moved between projects and the change disappears within each project. */
  explained_by_project_mix: boolean;
}

/** Groups rare projects together, because a project with a single session would explain any value. */
function projectNamer(work: SessionWork[]): (each: SessionWork) => string {
  const nameOf = groupNamer('project');
  const projects = groupBy(work, nameOf);
  return (each) =>
    (projects.get(nameOf(each))?.length ?? 0) < MIN_SESSIONS_PER_PROJECT ? 'other projects' : nameOf(each);
}

/** Whether at least half of the change remains after subtracting each project's mean from its sessions. */
function showsWithinProjects(
  series: Observation[],
  positions: number[],
  projectOf: (each: SessionWork) => string,
): boolean {
  const byProject = groupBy(series.keys(), (at) => projectOf(series[at] as Observation));
  const centred = (values: number[]): number[] => {
    const result = [...values];
    for (const indices of byProject.values()) {
      const centre = mean(indices.map((at) => values[at] as number));
      for (const at of indices) result[at] = (values[at] as number) - centre;
    }
    return result;
  };
  const values = valuesOf(series);
  const within = fitLine(centred(values), centred(positions));
  return within.slope / fitLine(values, positions).slope >= 0.5 && within.pValue < WITHIN_PROJECT_ALPHA;
}

export function causesOf(series: Observation[], { shape, at }: Shift, context: DriftContext): Causes {
  const split = at ?? Math.floor(series.length / 2);
  const radius = shape === 'step' ? SESSIONS_AROUND_STEP : series.length;
  const around = (sessions: number): [Observation[], Observation[]] => [
    series.slice(Math.max(0, split - sessions), split),
    series.slice(split, split + sessions),
  ];
  const shifts = confoundersBetween(...around(radius), context).filter(
    ({ what, shares }) => what !== 'version' || !shares || shares[1] - shares[0] >= MIN_VERSION_SHARE_GAIN,
  );
  const projectOf = projectNamer(series);
  const mix = shareShift('project', projectOf, ...around(series.length));
  const positions = series.map((_, position) => (at === null ? position : Number(position >= at)));
  const isMix = mix.length > 0 && !showsWithinProjects(series, positions, projectOf);
  return {
    changed: [
      ...shifts,
      ...rulesChangedDuring(around(at === null ? series.length : SESSIONS_AROUND_STEP / 2 + 1).flat(), context),
      ...(isMix ? mix : shareShift('project', projectOf, ...around(radius))),
    ],
    explained_by_project_mix: isMix,
  };
}
