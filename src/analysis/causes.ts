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

/** A step is placed to within about ten sessions, so twice as many on each side show what changed there. */
const SESSIONS_AROUND_STEP = 20;
const MIN_SESSIONS_PER_PROJECT = 3;
/** Agents update themselves every few days, so a version is news only if it took over this share of the sessions. */
const MIN_VERSION_SHARE_GAIN = 0.5;
const WITHIN_PROJECT_ALPHA = 0.1;

export interface Causes {
  /** What changed at that time. Being at the same time is all the evidence there is. */
  changed: Confounder[];
  /** The work moved between projects, and no change is left within them. */
  explained_by_project_mix: boolean;
}

/** Rare projects count as one: a project of a single session would explain any value that it has. */
function projectNamer(work: SessionWork[]): (each: SessionWork) => string {
  const nameOf = groupNamer('project');
  const projects = groupBy(work, nameOf);
  return (each) =>
    (projects.get(nameOf(each))?.length ?? 0) < MIN_SESSIONS_PER_PROJECT ? 'other projects' : nameOf(each);
}

/** Whether half of the change remains once every session is measured against its own project's mean. */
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
