import { shortName } from './alerts.ts';
import type { Confounder } from './confounders.ts';
import type { GroupTrend } from './drift.ts';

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

export function isLikelyCause(change: Confounder): boolean {
  return RARE_CHANGES.includes(change.what) && affectsMostSessions(change);
}

/**
 * What changed along with an overall trend, most likely cause first. Leaving a model or agent is no cause if that one
 * changed in the same way while it was still in use. `groups` are the trends of the same measure.
 */
export function rankCauses({ changed, status }: GroupTrend, groups: GroupTrend[]): Confounder[] {
  const changedToo = ({ what, from }: Confounder): boolean =>
    status !== 'stable' && groups.some((each) => each.by === what && each.group === from && each.status === status);
  return changed
    .filter((each) => !changedToo(each))
    .sort(
      (a, b) =>
        Number(isLikelyCause(b)) - Number(isLikelyCause(a)) ||
        CAUSE_ORDER.indexOf(a.what) - CAUSE_ORDER.indexOf(b.what),
    );
}

/** Such as "the change of model from A to B". */
export function describeCause(change: Confounder): string {
  const { what, from, to, date } = change;
  if (what === 'rules_file') return `the edit of ${shortName(to)} on ${date}`;
  if (what === 'scorer') return 'a change in how obs scored the sessions';
  return `${affectsMostSessions(change) ? 'the' : 'a partial'} change of ${CAUSE_NOUNS[what]} from ${shortName(from)} to ${shortName(to)}`;
}

/** One sentence on why an overall trend changed. */
export function describeLikelyCause(trend: GroupTrend, groups: GroupTrend[]): string {
  const [first, ...rest] = rankCauses(trend, groups);
  if (first && isLikelyCause(first)) {
    const others = [...new Set(rest.filter(isLikelyCause).map(({ what }) => CAUSE_NOUNS[what]))];
    const also = others.length > 0 ? `, though the ${others.join(' and ')} changed too` : '';
    return `The likely cause is ${describeCause(first)}${also}.`;
  }
  const [project, other] = groups.filter(
    (each) => each.by === 'project' && !each.is_all_work && each.status === trend.status,
  );
  const unknown = `The cause is not clear${project && !other ? `, but it shows in project ${shortName(project.group)}` : ''}`;
  return first
    ? `${unknown}: all that was found at that time is ${describeCause(first)}.`
    : `${unknown}: no change of model, agent or rules file was found at that time.`;
}
