import { type Advice, rankAdvice } from '../../../analysis/advice.ts';
import { describeTrendSubject, pickAlertTrends, shortName } from '../../../analysis/alerts.ts';
import { compareFitness } from '../../../analysis/comparison.ts';
import type { Confounder } from '../../../analysis/confounders.ts';
import { pickTasksWorthReading } from '../../../analysis/diagnosis.ts';
import { type DriftTrends, flattenTrends, type TrendWithSeries } from '../../../analysis/drift.ts';
import { describeCause, findLikelyCauses } from '../../../analysis/likely-cause.ts';
import type { Selection } from '../../../analysis/selection.ts';
import type { Action, CommandFlags, SuggestedCommands } from '../../../analysis/suggested-commands.ts';
import { daysBetween, parseDayStart } from '../../../analysis/window.ts';
import { dayOfSession } from '../../../analysis/work-days.ts';
import type { RepeatedCorrection } from '../../failures/index.ts';

const MAX_ACTIONS = 3;
const MIN_CORRECTIONS_FOR_RULE = 3;

export interface ActionInputs {
  selection: Selection;
  trends: DriftTrends;
  corrections: RepeatedCorrection[];
  commands: SuggestedCommands;
}

/** `finding` names the general advice that the action already gives, if any. */
type ActionOnAdvice = Action & Partial<Pick<Advice, 'finding'>>;

/** The flags of a comparison that confirms the fall, so that the command does not answer "too early to tell". */
function findConfirmingComparison(
  { drift: { levels }, series }: TrendWithSeries,
  cause: Confounder | undefined,
  { window }: Selection,
): CommandFlags | null {
  const days = daysBetween(dayOfSession(series[0] ?? { time: window.start }), window.end);
  if ((cause?.what === 'model' || cause?.what === 'agent') && !`${cause.from}${cause.to}`.includes(','))
    return { [`${cause.what}s`]: `${cause.from},${cause.to}`, days };
  if (!levels) return null;
  const split = parseDayStart(levels.date, 'date');
  const [before, after] = [series.filter(({ time }) => time < split), series.filter(({ time }) => time >= split)];
  return compareFitness(before, after).verdict === 'worse' ? { date: levels.date, days } : null;
}

function describeRemedy(cause: Confounder): string {
  if (cause.what === 'scorer') return 'Wait for more sessions that are scored in the new way.';
  return cause.what === 'rules_file'
    ? `Review ${describeCause(cause)}, and try undoing it.`
    : `Try going back to ${cause.what} ${shortName(cause.from)}.`;
}

/** Undoes the likely cause. If there is none, it addresses what has gone wrong most since the fall. */
function actOnFall(fitness: TrendWithSeries, { selection, trends, commands }: ActionInputs): ActionOnAdvice {
  const [cause] = findLikelyCauses(trends);
  const comparison = findConfirmingComparison(fitness, cause, selection);
  const command = comparison ? commands.report('compare', comparison) : commands.report('drift');
  if (cause) return withPurpose(describeRemedy(cause), 'For the evidence', command);
  const date = fitness.drift.levels?.date ?? selection.scope.window.from;
  const start = parseDayStart(date, 'date');
  const [advice] = rankAdvice(
    selection.history.filter(({ time }) => time >= start).map(({ task }) => task),
    'counts',
  );
  const text = advice ? `Since ${date}, ${advice.text}` : `Read the tasks since ${date} for what they have in common.`;
  return { ...withPurpose(text, 'For the evidence', command), finding: advice?.finding };
}

function withPurpose(text: string, purpose: string, command: string | null): Action {
  return { text: command === null ? text : `${text} ${purpose}.`, command };
}

function actOnAlerts(inputs: ActionInputs): ActionOnAdvice[] {
  const fitness = inputs.trends.overall[0] as TrendWithSeries;
  if (fitness.drift.status === 'degrading') return [actOnFall(fitness, inputs)];
  const [alert] = pickAlertTrends(flattenTrends(inputs.trends));
  if (!alert) return [];
  const text = `Find out what changed around ${alert.levels?.date}, when ${describeTrendSubject(alert)} got worse.`;
  return [{ text, command: inputs.commands.report('drift') }];
}

function actOnCorrections({ corrections, commands, selection }: ActionInputs): Action[] {
  const needsRule = ({ state, count }: RepeatedCorrection): boolean =>
    state !== 'watching' && (state !== 'candidate' || count >= MIN_CORRECTIONS_FOR_RULE);
  const correction = corrections.find(needsRule);
  if (!correction) return [];
  const { id, title, state, is_of_other_repository } = correction;
  const lesson = title === '' ? 'the correction that you keep making' : `"${title}"`;
  const allProjects = is_of_other_repository && !selection.scope.filters.project;
  const command = commands.report('suggest', { pattern: id, 'all-projects': allProjects });
  return [
    state === 'reopened'
      ? withPurpose(`Reword your rule for ${lesson}: you had to say it again.`, 'To see the rule', command)
      : withPurpose(`Add a rule for ${lesson} to CLAUDE.md or AGENTS.md.`, 'To draft it', command),
  ];
}

/** Leads to the messages behind the advice, or else to its worst task. */
function withEvidence({ text, signal, affects }: Advice, { selection, commands }: ActionInputs): Action {
  const { current, window } = selection;
  if (signal) return withPurpose(text, 'To read them', commands.report('signals list', { signal, days: window.days }));
  const [worst] = pickTasksWorthReading(
    current.filter(({ task }) => affects(task)),
    1,
  );
  return withPurpose(text, 'An example', worst ? commands.receipt(worst, worst.task) : null);
}

/** What to change, most urgent first. The first one has a command, if one can be printed. */
export function chooseActions(inputs: ActionInputs): Action[] {
  const [alerts, rules] = [actOnAlerts(inputs), actOnCorrections(inputs)];
  const isCovered = ({ finding, signal }: Advice): boolean =>
    alerts.some((each) => each.finding === finding) || (rules.length > 0 && signal === 'correction');
  const specific = [...alerts.map(({ text, command }) => ({ text, command })), ...rules];
  const general = rankAdvice(
    inputs.selection.current.map(({ task }) => task),
    'counts',
  )
    .filter((each) => !isCovered(each))
    .map((each, at) => (at + specific.length === 0 ? withEvidence(each, inputs) : { text: each.text, command: null }));
  return [...specific, ...general].slice(0, MAX_ACTIONS);
}
