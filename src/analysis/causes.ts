import { mean } from 'simple-statistics';
import { groupBy } from '../base/group.ts';
import { fitLine } from '../statistics/line.ts';
import type { Shift } from '../statistics/shift.ts';
import {
  type Circumstance,
  nameBy,
  rulesChangedDuring,
  type Surroundings,
  shiftIn,
  shiftsBetween,
} from './circumstances.ts';
import { type Observation, valuesOf } from './measures.ts';
import type { SessionWork } from './session-work.ts';

/** A step is placed to within about ten sessions, so twice as many on each side show what changed there. */
const SESSIONS_AROUND_A_STEP = 20;
const FEWEST_SESSIONS_A_PROJECT = 3;
/** Agents update themselves every few days, so a version is news only if it took over this share of the sessions. */
const VERSION_TAKEOVER = 0.5;
const SHOWS_WITHIN_PROJECTS = 0.1;

export interface Causes {
  /** What changed at that time. Being at the same time is all the evidence there is. */
  changed: Circumstance[];
  /** The work moved between projects, and no change is left within them. */
  explained_by_project_mix: boolean;
}

/** Rare projects count as one: a project of a single session would explain any value that it has. */
function projectNamer(work: SessionWork[]): (each: SessionWork) => string {
  const nameOf = nameBy('project');
  const projects = groupBy(work, nameOf);
  return (each) =>
    (projects.get(nameOf(each))?.length ?? 0) < FEWEST_SESSIONS_A_PROJECT ? 'other projects' : nameOf(each);
}

/** Whether half of the change remains once every session is measured against its own project's mean. */
function showsWithinProjects(
  series: Observation[],
  places: number[],
  projectOf: (each: SessionWork) => string,
): boolean {
  const byProject = groupBy(series.keys(), (at) => projectOf(series[at] as Observation));
  const centred = (values: number[]): number[] => {
    const result = [...values];
    for (const own of byProject.values()) {
      const centre = mean(own.map((at) => values[at] as number));
      for (const at of own) result[at] = (values[at] as number) - centre;
    }
    return result;
  };
  const values = valuesOf(series);
  const within = fitLine(centred(values), centred(places));
  return within.slope / fitLine(values, places).slope >= 0.5 && within.pValue < SHOWS_WITHIN_PROJECTS;
}

export function causesOf(series: Observation[], { shape, at }: Shift, surroundings: Surroundings): Causes {
  const split = at ?? Math.floor(series.length / 2);
  const reach = shape === 'step' ? SESSIONS_AROUND_A_STEP : series.length;
  const around = (sessions: number): [Observation[], Observation[]] => [
    series.slice(Math.max(0, split - sessions), split),
    series.slice(split, split + sessions),
  ];
  const shifts = shiftsBetween(...around(reach), surroundings).filter(
    ({ what, shares }) => what !== 'version' || !shares || shares[1] - shares[0] >= VERSION_TAKEOVER,
  );
  const projectOf = projectNamer(series);
  const mix = shiftIn('project', projectOf, ...around(series.length));
  const places = series.map((_, place) => (at === null ? place : Number(place >= at)));
  const isMix = mix.length > 0 && !showsWithinProjects(series, places, projectOf);
  return {
    changed: [
      ...shifts,
      ...rulesChangedDuring(around(at === null ? series.length : SESSIONS_AROUND_A_STEP / 2 + 1).flat(), surroundings),
      ...(isMix ? mix : shiftIn('project', projectOf, ...around(reach))),
    ],
    explained_by_project_mix: isMix,
  };
}
