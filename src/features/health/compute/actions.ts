import { type Advice, rankAdvice } from '../../../analysis/advice.ts';
import { describeTrendSubject, pickAlertTrends, shortName } from '../../../analysis/alerts.ts';
import { compareFitness } from '../../../analysis/comparison.ts';
import type { Confounder } from '../../../analysis/confounders.ts';
import { pickTasksWorthReading } from '../../../analysis/diagnosis.ts';
import type { TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { type DriftTrends, flattenTrends, type TrendWithSeries } from '../../../analysis/drift.ts';
import { describeCause, findLikelyCauses } from '../../../analysis/likely-cause.ts';
import type { Selection } from '../../../analysis/selection.ts';
import type { Action, CommandFlags, SuggestedCommands } from '../../../analysis/suggested-commands.ts';
import { daysBetween, parseDayStart } from '../../../analysis/window.ts';
import { dayOfSession } from '../../../analysis/work-days.ts';
import type { RepeatedCorrection } from '../../failures/index.ts';
import { pickTasksSinceChange } from './since-change.ts';

const MAX_ACTIONS = 3;
const MIN_CORRECTIONS_FOR_RULE = 3;

export interface ActionInputs {
  selection: Selection;
  trends: DriftTrends;
  corrections: RepeatedCorrection[];
  commands: SuggestedCommands;
}

/** The flags of a comparison that confirms the fall, so that the command does not answer "too early to tell". */
function findConfirmingComparison(
  trend: TrendWithSeries,
  cause: Confounder | undefined,
  { window }: Selection,
): CommandFlags | null {
  const [{ levels }, series] = [trend.drift, trend.series()];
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

/** Advises undoing the likely cause. If there is none, it gives `advice`, which is about the tasks since the fall. */
function actOnFall(
  fitness: TrendWithSeries,
  advice: Advice | undefined,
  { selection, trends, commands }: ActionInputs,
): Action {
  const [cause] = findLikelyCauses(trends);
  const comparison = findConfirmingComparison(fitness, cause, selection);
  const command = comparison ? commands.report('compare', comparison) : commands.report('drift');
  const text = cause ? describeRemedy(cause) : advice?.text;
  return withPurpose(text ?? 'Read the latest tasks for what they have in common.', 'For the evidence', command);
}

function withPurpose(text: string, purpose: string, command: string | null): Action {
  return { text: command === null ? text : `${text} ${purpose}.`, command };
}

function actOnOtherAlert({ trends, commands }: ActionInputs): Action[] {
  const [alert] = pickAlertTrends(flattenTrends(trends));
  if (!alert) return [];
  const text = `Find out what changed around ${alert.levels?.date}, when ${describeTrendSubject(alert)} got worse.`;
  return [{ text, command: commands.report('drift') }];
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

/** Leads to the messages behind the advice, or else to its worst task among `entries`. */
function withEvidence({ text, signal, affects }: Advice, entries: TaskInSession[], inputs: ActionInputs): Action {
  const { selection, commands } = inputs;
  const { days } = selection.window;
  if (signal) return withPurpose(text, 'To read them', commands.report('signals list', { signal, days }));
  const [worst] = pickTasksWorthReading(
    entries.filter(({ task }) => affects(task)),
    1,
  );
  return withPurpose(text, 'An example', worst ? commands.receipt(worst, worst.task) : null);
}

/** What to change, most urgent first. The first one has a command, if one can be printed. */
export function chooseActions(inputs: ActionInputs): Action[] {
  const { selection, trends } = inputs;
  const fitness = trends.overall[0];
  const recent = pickTasksSinceChange(selection.current, fitness.drift);
  const entries = recent?.entries ?? selection.current;
  const lead = recent && entries.length < selection.current.length ? `Since ${recent.date}, ` : '';
  const rules = actOnCorrections(inputs);
  const advice = rankAdvice(
    entries.map(({ task }) => task),
    'counts',
  )
    .filter(({ signal }) => rules.length === 0 || signal !== 'correction')
    .map((each) => ({ ...each, text: lead + each.text }));
  const alerts =
    fitness.drift.status === 'degrading' ? [actOnFall(fitness, advice[0], inputs)] : actOnOtherAlert(inputs);
  const specific = [...alerts, ...rules];
  const general = advice
    .filter(({ text }) => !alerts[0]?.text.startsWith(text))
    .map((each, at) =>
      at + specific.length === 0 ? withEvidence(each, entries, inputs) : { text: each.text, command: null },
    );
  return [...specific, ...general].slice(0, MAX_ACTIONS);
}
