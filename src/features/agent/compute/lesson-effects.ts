import { UNIT_SCALES } from '../../../analysis/units.ts';
import { groupBy } from '../../../base/group.ts';
import { DecisionHistory } from '../../../lessons/decision-history.ts';
import type { FixDecision, PatternDecision } from '../../../lessons/records.ts';
import type { Guidance } from '../../../session/metadata.ts';
import { estimateRewardEffect, type RewardEffect, smallerGroupSize } from './effect.ts';
import type { Episode } from './episodes.ts';

/** The significance level for all lessons together. It is divided by the number of tests. */
const SIGNIFICANCE_LEVEL = 0.05;
const MIN_SESSIONS_PER_SIDE = 5;

export interface LessonEffect extends RewardEffect {
  kind: 'rule' | Guidance['kind'];
  /** For a rule, this is its text. */
  name: string;
  /** Rules only: the failure pattern, and when the rule took effect. */
  pattern: string | null;
  since: string | null;
  status: 'helps' | 'hurts' | 'unclear' | 'too_early';
}

type MeasuredEffect = Omit<LessonEffect, 'status'>;

function findFixesWithRules(decisions: PatternDecision[]): FixDecision[] {
  const history = new DecisionHistory(decisions);
  const patterns = new Set(decisions.map(({ pattern }) => history.resolveId(pattern)));
  return [...patterns].flatMap((id) => history.activeFixes(id)).filter(({ rule }) => rule !== null);
}

/** Compares the sessions that started before and after each rule was adopted. A rule can be in several files. */
function measureRuleEffects(episodes: Episode[], decisions: PatternDecision[]): MeasuredEffect[] {
  return [...groupBy(findFixesWithRules(decisions), ({ rule }) => rule as string)].map(([name, fixes]) => {
    const [first] = fixes.sort((a, b) => a.since.localeCompare(b.since)) as [FixDecision];
    const effect = estimateRewardEffect(episodes, ({ session: { project }, time }) => {
      const fix = fixes.find(({ projects }) => projects === null || (project !== null && projects.includes(project)));
      return fix ? time >= Date.parse(fix.since) : null;
    });
    return { kind: 'rule', name, pattern: first.pattern, since: first.since, ...effect };
  });
}

/** Compares sessions that did and did not load each guidance file, within the projects that ever loaded it. */
function measureGuidanceFileEffects(episodes: Episode[]): MeasuredEffect[] {
  const known = episodes.filter(({ session }) => session.loaded !== undefined);
  const byProject = groupBy(known, ({ session }) => session.project);
  const loads = known.flatMap((episode) =>
    (episode.session.loaded ?? []).map((guidance) => ({ ...guidance, episode })),
  );
  return [...groupBy(loads, ({ kind, name }) => `${kind} ${name}`).values()].map((own) => {
    const { kind, name } = own[0] as Guidance;
    const having = new Set(own.map(({ episode }) => episode));
    const projects = new Set(own.map(({ episode }) => episode.session.project));
    const relevant = [...projects].flatMap((project) => byProject.get(project) ?? []);
    return {
      kind,
      name,
      pattern: null,
      since: null,
      ...estimateRewardEffect(relevant, (episode) => having.has(episode)),
    };
  });
}

function hasEnoughDataToTest(effect: RewardEffect): boolean {
  return effect.p_value !== null && smallerGroupSize(effect) >= MIN_SESSIONS_PER_SIDE;
}

/** Lessons that hurt or help come first. */
export function computeLessonEffects(episodes: Episode[], decisions: PatternDecision[]): LessonEffect[] {
  const measured = [...measureRuleEffects(episodes, decisions), ...measureGuidanceFileEffects(episodes)];
  const tests = measured.filter(hasEnoughDataToTest).length;
  const statusOf = (effect: RewardEffect): LessonEffect['status'] => {
    const { delta, p_value } = effect;
    if (delta === null || p_value === null || !hasEnoughDataToTest(effect)) return 'too_early';
    if (p_value >= SIGNIFICANCE_LEVEL / tests || Math.abs(delta) < UNIT_SCALES.score.smallestEffect) return 'unclear';
    return delta > 0 ? 'helps' : 'hurts';
  };
  const rankOf = ({ status }: LessonEffect): number => ['hurts', 'helps', 'unclear', 'too_early'].indexOf(status);
  return measured
    .map((effect) => ({ ...effect, status: statusOf(effect) }))
    .sort(
      (a, b) =>
        rankOf(a) - rankOf(b) ||
        Number(b.kind === 'rule') - Number(a.kind === 'rule') ||
        b.with.found - a.with.found ||
        (a.name < b.name ? -1 : 1),
    );
}
