import { commonest, groupBy } from '../base/group.ts';
import { clamp } from '../base/numbers.ts';
import { nameBy, type Surroundings } from './circumstances.ts';
import type { SessionWork } from './session-work.ts';
import { localDate } from './window.ts';

/** A model is judged on this many sessions, and on more in a long series, so that trying one out is no change. */
const FEWEST_AHEAD = 5;
const MOST_AHEAD = 200;
const PARTS_OF_A_SERIES = 20;

/** Something that a reader would want to see beside a trend. */
export interface Change {
  what: 'model' | 'rule';
  time: number;
  description: string;
}

/** A fix that was recorded for a failure pattern. */
export interface Adoption {
  time: number;
  title: string;
  /** Null for all. */
  projects: string[] | null;
}

/** Where another model becomes that of most sessions. The work is oldest first. */
function modelChanges(work: SessionWork[]): Change[] {
  const named = work.filter(({ tasks }) => tasks.some((task) => task.model !== null));
  const models = named.map(nameBy('model'));
  const reach = clamp(Math.round(models.length / PARTS_OF_A_SERIES), FEWEST_AHEAD, MOST_AHEAD);
  const changes: Change[] = [];
  let since = 0;
  for (const [at, model] of models.entries()) {
    if (model === models[since] || model !== models[at + 1]) continue;
    const ahead = models.slice(at, at + reach);
    if (ahead.filter((each) => each === model).length <= Math.max(FEWEST_AHEAD, ahead.length) / 2) continue;
    const before = commonest(models.slice(since, at));
    // One session on another model, at the very start, shows no habit.
    if (at > 1 && before !== model)
      changes.push({ what: 'model', time: (named[at] as SessionWork).time, description: `${before} → ${model}` });
    since = at;
  }
  return changes;
}

/** Only what a later session in the same project could have read. */
function ruleChanges(work: SessionWork[], { revisionsFor }: Surroundings, adoptions: Adoption[]): Change[] {
  const start = work[0]?.time ?? 0;
  const projects = [...groupBy(work, ({ session }) => session.project)];
  const commits = projects.flatMap(([project, own]) => {
    const last = own.at(-1) as SessionWork;
    const revisions = revisionsFor(last.session).filter(({ time }) => time > start && time <= last.time);
    return [...groupBy(revisions, ({ time }) => localDate(time)).values()].map((ofDay): Change => {
      const all = (key: 'file' | 'commit'): string => [...new Set(ofDay.map((each) => each[key]))].join(', ');
      const description = `${all('file')}${projects.length > 1 ? ` of ${project}` : ''} (commit ${all('commit')})`;
      return { what: 'rule', time: ofDay[0]?.time ?? start, description };
    });
  });
  const isFelt = ({ time, projects: reached }: Adoption): boolean =>
    time > start && work.some((each) => each.time >= time && (reached?.includes(each.session.project ?? '') ?? true));
  const fixes = adoptions
    .filter(isFelt)
    .map(({ time, title }): Change => ({ what: 'rule', time, description: `Fix for "${title}"` }));
  return [...commits, ...fixes];
}

/** Oldest first. */
export function changesDuring(work: SessionWork[], surroundings: Surroundings, adoptions: Adoption[]): Change[] {
  return [...modelChanges(work), ...ruleChanges(work, surroundings, adoptions)].sort((a, b) => a.time - b.time);
}
