import { shortName } from './alerts.ts';
import { compareFitness } from './comparison.ts';
import type { Confounder } from './confounders.ts';
import type { DriftTrends, GroupTrend } from './drift.ts';
import { GROUP_NAME_GETTERS, type SessionTasks } from './session-work.ts';

/** Most likely first. */
const CAUSE_ORDER: Confounder['what'][] = ['scorer', 'agent', 'model', 'rules_file', 'version', 'project', 'logging'];
/** The other kinds change so often that they would coincide with almost any date. */
const RARE_CHANGES: Confounder['what'][] = ['scorer', 'agent', 'model', 'rules_file'];
const CAUSE_NOUNS: Record<Confounder['what'], string> = {
  scorer: 'scoring',
  agent: 'agent',
  model: 'model',
  rules_file: 'rules',
  version: 'agent version',
  project: 'project',
  logging: 'log detail',
};

function affectsMostSessions({ shares }: Confounder): boolean {
  return shares === null || shares[1] - shares[0] >= 0.5;
}

/** Whether a change is rare and wide enough to be suspected, without looking at the scores. */
export function isSuspect(change: Confounder): boolean {
  return RARE_CHANGES.includes(change.what) && affectsMostSessions(change);
}

/** What changed along with a trend, most likely cause first. */
export function rankCauses({ changed }: GroupTrend): Confounder[] {
  return changed.toSorted((a, b) => CAUSE_ORDER.indexOf(a.what) - CAUSE_ORDER.indexOf(b.what));
}

/** The fitness trends of the groups that changed in the same direction as overall fitness. */
function findGroupsChangedAlike({ overall: [fitness], groups }: DriftTrends): GroupTrend[] {
  const { metric, status } = fitness.drift;
  return groups
    .map(({ drift }) => drift)
    .filter((each) => !each.is_all_work && each.metric === metric && each.status === status);
}

/**
 * The likely causes of a change in overall fitness. A new model or agent is one only if `obs compare` finds that it
 * differs from the old one, and the old one did not change in the same way while it was still in use.
 */
export function findLikelyCauses(trends: DriftTrends): Confounder[] {
  const { drift, series } = trends.overall[0];
  const isConfirmed = ({ what, from, to }: Confounder): boolean => {
    if (what !== 'model' && what !== 'agent') return true;
    if (findGroupsChangedAlike(trends).some(({ by, group }) => by === what && group === from)) return false;
    const workOf = (name: string | null): SessionTasks[] =>
      series().flatMap(({ session, tasks, time }) => {
        const own = tasks.filter((task) => GROUP_NAME_GETTERS[what]({ session, task }) === name);
        return own.length > 0 ? { session, tasks: own, time } : [];
      });
    return (
      compareFitness(workOf(from), workOf(to), what).verdict === (drift.status === 'degrading' ? 'worse' : 'better')
    );
  };
  return rankCauses(drift).filter((each) => isSuspect(each) && isConfirmed(each));
}

/** Such as "the change of model from A to B". */
export function describeCause(change: Confounder): string {
  const { what, from, to, date } = change;
  if (what === 'rules_file') return `the edit of ${shortName(to)} on ${date}`;
  if (what === 'scorer') return 'a change in how obs scored the sessions';
  return `${affectsMostSessions(change) ? 'the' : 'a partial'} change of ${CAUSE_NOUNS[what]} from ${shortName(from)} to ${shortName(to)}`;
}

/** One sentence on why overall fitness changed. */
export function describeLikelyCause(trends: DriftTrends): string {
  const [likely, ...rest] = findLikelyCauses(trends);
  if (likely) {
    const others = [...new Set(rest.filter(({ what }) => what !== likely.what).map(({ what }) => CAUSE_NOUNS[what]))];
    const also = others.length > 0 ? `, though the ${others.join(' and ')} changed too` : '';
    return `The likely cause is ${describeCause(likely)}${also}.`;
  }
  const [project, other] = findGroupsChangedAlike(trends).filter(({ by }) => by === 'project');
  const where = project && !other ? `, but it shows in project ${shortName(project.group)}` : '';
  const [possible] = rankCauses(trends.overall[0].drift);
  return possible
    ? `The cause is not clear${where}: ${describeCause(possible)} came at about that time, but may be unrelated.`
    : `The cause is not clear${where}: no change of model, agent or rules file was found at that time.`;
}
