import type { Comparison, MetricComparison, SideSummary } from '../../../analysis/comparison.ts';
import { MIN_DAYS_PER_SIDE, type TestedDifference } from '../../../analysis/difference.ts';
import { displayUnitOf, SPEND_MEASURE } from '../../../analysis/measures.ts';
import type { SuggestedCommands } from '../../../analysis/suggested-commands.ts';
import { valueText } from '../../../analysis/value-text.ts';
import { capitalise, formatCountOutOf, plural, withCommas } from '../../../base/excerpt.ts';
import { CHANGE_VERDICT_TEXTS, changeText, formatDecimal, intervalText } from '../../../render/figures.ts';
import { rightAlignedColumn, type StyledText, type TerminalPage, withTone } from '../../../render/page.ts';
import { renderReportHeader } from '../../../render/scope.ts';
import { renderFootnotes, renderHints } from '../../../render/sections.ts';
import type { CompareOptions, CompareReport } from '../compare.ts';
import { renderRuleLessons } from './rule-lessons.ts';

const MAX_SESSIONS_NEEDED_SHOWN = 999;
const LEGEND =
  'Values are means over tasks; for tokens, spend and time, those of a typical session. Verdicts allow for the number of rows, so an interval that excludes zero is not enough.';
const ANSWERS: Record<TestedDifference['verdict'], StyledText> = {
  better: withTone('good', 'Better:'),
  worse: withTone('bad', 'Worse:'),
  no_real_change: withTone('strong', 'No real change:'),
  too_early: withTone('strong', 'Too early to tell:'),
  not_recorded: withTone('strong', 'Too early to tell:'),
};

function hasChanged({ verdict }: TestedDifference): boolean {
  return verdict === 'better' || verdict === 'worse';
}

function isAlwaysShown(metric: MetricComparison): boolean {
  return hasChanged(metric) || (metric.metric === SPEND_MEASURE.id && metric.difference !== null);
}

function describeWhatIsMissing(fitness: MetricComparison, { before, after }: Comparison): string {
  const { sessions_needed: needed, explained_by_project_mix, basis } = fitness;
  if (explained_by_project_mix)
    return ' The mix of projects differs between A and B, and no project shows the difference by itself.';
  if (!needed) return '';
  const [inA, inB] = [basis.before.independent, basis.after.independent];
  const [name, count] = inB <= inA ? ['B', inB] : ['A', inA];
  const units = inA === before.days && inB === after.days ? 'days of work' : 'headless runs or days of work';
  if (count < MIN_DAYS_PER_SIDE) return ` Each side needs ${MIN_DAYS_PER_SIDE} ${units}, and ${name} has ${count}.`;
  if (needed.total > MAX_SESSIONS_NEEDED_SHOWN) return ' The difference is too small to judge.';
  const parts = [
    needed.after > 0 && `${plural(needed.after, 'more session')} for B`,
    needed.before > 0 && `${withCommas(needed.before)} more for A`,
  ];
  return ` That could be chance, or a few bad days. It needs about ${parts.filter(Boolean).join(' and ')}.`;
}

function answerText(comparison: Comparison): StyledText[] {
  const fitness = comparison.metrics[0] as MetricComparison;
  const levels =
    fitness.before === null || fitness.after === null
      ? `${fitness.after === null ? 'B' : 'A'} has no sessions`
      : `fitness is ${formatDecimal(fitness.after)} for B, against ${formatDecimal(fitness.before)} for A`;
  return [ANSWERS[fitness.verdict], ` ${levels}.${describeWhatIsMissing(fitness, comparison)}`];
}

function sideSizeAndDatesText({ sessions, days, from, until }: SideSummary): string {
  return sessions === 0
    ? 'no sessions'
    : `${plural(sessions, 'session')} on ${plural(days, 'day')}, ${from} to ${until}`;
}

function changeCells(metric: MetricComparison): StyledText[] {
  const unit = displayUnitOf(metric);
  return [changeText(metric.difference, unit), intervalText(metric.interval, unit)];
}

function sideCell(metric: MetricComparison, side: 'before' | 'after'): string {
  const { count, tasks } = metric.basis[side];
  return count === null || tasks === 0
    ? valueText(metric[side], displayUnitOf(metric))
    : formatCountOutOf(count, tasks);
}

function renderMetricTable(page: TerminalPage, metrics: MetricComparison[]): void {
  page.gap();
  page.table(
    [{ share: 1, wrap: true }, ...['A', 'B', 'Change', '95% interval'].map(rightAlignedColumn), { title: 'Verdict' }],
    metrics.map((each) => [
      capitalise(each.title),
      sideCell(each, 'before'),
      sideCell(each, 'after'),
      ...changeCells(each),
      each.verdict === 'too_early' ? 'too early' : CHANGE_VERDICT_TEXTS[each.verdict],
    ]),
  );
}

function renderHiddenMetrics(page: TerminalPage, metrics: MetricComparison[]): void {
  const unchanged = metrics.filter(({ verdict }) => verdict === 'no_real_change').map(({ title }) => title);
  const undecided = metrics.length - unchanged.length;
  if (unchanged.length > 0) page.paragraph(`No real change in: ${unchanged.join('; ')}.`);
  if (undecided > 0) page.paragraph(withTone('faint', `--verbose shows ${plural(undecided, 'undecided measure')}.`));
}

function renderOtherChanges(page: TerminalPage, { also_changed, metrics }: Comparison, verbose: boolean): void {
  const isDecided = metrics.some(hasChanged);
  if (also_changed.length === 0 || !(isDecided || verbose)) return;
  page.gap();
  page.paragraph(withTone('fair', `These changed too${isDecided ? ', and may be the cause' : ''}:`), '');
  for (const { description } of also_changed) page.paragraph(description, '  - ');
}

function renderComparison(page: TerminalPage, comparison: Comparison, verbose: boolean): void {
  const { before, after, metrics, notes } = comparison;
  page.gap();
  page.paragraph(answerText(comparison), '');
  page.table(
    [{}, { share: 1, wrap: true }, { share: 1, wrap: true }],
    [
      [withTone('strong', 'A'), before.label, withTone('faint', sideSizeAndDatesText(before))],
      [withTone('strong', 'B'), after.label, withTone('faint', sideSizeAndDatesText(after))],
    ],
  );
  if (before.sessions > 0 && after.sessions > 0) {
    const rank = (each: MetricComparison): number => (hasChanged(each) ? 0 : each.verdict === 'no_real_change' ? 1 : 2);
    const [fitness, ...others] = metrics as [MetricComparison, ...MetricComparison[]];
    renderMetricTable(page, [
      fitness,
      ...others.filter((each) => verbose || isAlwaysShown(each)).sort((a, b) => rank(a) - rank(b)),
    ]);
    if (!verbose)
      renderHiddenMetrics(
        page,
        others.filter((each) => !isAlwaysShown(each)),
      );
    renderOtherChanges(page, comparison, verbose);
  }
  renderFootnotes(page, notes);
}

function renderRevisions(page: TerminalPage, comparisons: Comparison[]): void {
  const [first] = comparisons;
  const rows = comparisons.flatMap(({ after, metrics: [fitness] }) =>
    fitness
      ? [[after.label, String(after.sessions), formatDecimal(fitness.after), CHANGE_VERDICT_TEXTS[fitness.verdict]]]
      : [],
  );
  page.gap();
  page.table(
    [
      { title: 'Revision', share: 1 },
      ...['Sessions', 'Fitness'].map(rightAlignedColumn),
      { title: 'Against the one before' },
    ],
    [
      [first?.before.label ?? '', String(first?.before.sessions), formatDecimal(first?.metrics[0]?.before ?? null)],
      ...rows,
    ],
  );
}

/** With several revisions, shows details for those that are decided and for the newest. */
export function renderComparisons(
  page: TerminalPage,
  report: CompareReport,
  commands: SuggestedCommands,
  options: Partial<CompareOptions> & { verbose?: boolean },
): void {
  const { by, comparisons, lessons, notes } = report;
  const { verbose = false } = options;
  const rerun = commands.rerun('compare', { [by]: String(options[by]), verbose });
  if (!renderReportHeader(page, 'Comparison', report, rerun)) {
    renderFootnotes(page, notes);
    return;
  }
  renderRuleLessons(page, lessons);
  if (comparisons.length > 1) renderRevisions(page, comparisons);
  const isWorthShowing = ({ metrics, before, after }: Comparison): boolean =>
    metrics.some(hasChanged) || (verbose && Math.min(before.days, after.days) >= MIN_DAYS_PER_SIDE);
  for (const each of comparisons)
    if (each === comparisons.at(-1) || isWorthShowing(each)) renderComparison(page, each, verbose);
  renderFootnotes(page, [...notes, ...(verbose && comparisons.length > 0 ? [LEGEND] : [])]);
  page.gap();
  const text = 'This tests only the split that you chose. For the overall trend';
  if (comparisons.length > 0)
    renderHints(page, [
      { text, command: commands.report('health-report', { until: options.until ?? report.newest_task ?? undefined }) },
    ]);
}
