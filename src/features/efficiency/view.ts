import type { SuggestedCommands } from '../../analysis/suggested-commands.ts';
import { spendText, tokenCountText, valueText } from '../../analysis/value-text.ts';
import { type CostlySteps, type StepCost, WASTE_KINDS } from '../../analysis/waste.ts';
import { plural } from '../../base/excerpt.ts';
import type { Spend } from '../../prices/spend.ts';
import { billedTokensText, clippedFileAndLine, formatPercentOf } from '../../render/figures.ts';
import { clipToWidth, rightAlignedColumn, type TerminalPage, withTone } from '../../render/page.ts';
import { renderReportHeader } from '../../render/scope.ts';
import { renderFootnotes } from '../../render/sections.ts';
import { spendRows } from '../../render/spend.ts';
import { CACHE_EXPIRY_SECONDS } from '../../tasks/resumes.ts';
import type { DistributionStats, TokenUse } from './compute.ts';
import type { EfficiencyReport } from './index.ts';

const MAX_TOOLS_SHOWN = 12;
const WASTE_LABELS: Record<(typeof WASTE_KINDS)[number], string> = {
  failures: 'tool calls that failed',
  repeats: 'calls repeated for nothing',
  rework: 'redone after you pushed back',
};
const LOCATION_INDENT = 4;
const DISTRIBUTION_COLUMNS = ['Mean', 'Median', '95% under'].map(rightAlignedColumn);

function distributionCells({ mean, median, p95 }: DistributionStats, isLowerBound: boolean = false): string[] {
  return [mean, median, p95].map((value) => `${isLowerBound && value !== null ? '≥' : ''}${tokenCountText(value)}`);
}

/** A share of the spend is too low if the spend itself is. */
function costCells({ steps, tokens, share, usd }: StepCost, { is_lower_bound }: Spend): string[] {
  return [
    valueText(steps, 'count'),
    tokenCountText(tokens),
    valueText(share, 'share'),
    spendText({ usd, is_lower_bound }),
  ];
}

function renderTokenDistributions(page: TerminalPage, report: EfficiencyReport): void {
  const row = (title: string, of: DistributionStats, isLowerBound: boolean): string[] => [
    title,
    ...distributionCells(of, isLowerBound),
    of.of === 0
      ? 'none'
      : `${valueText(of.n, 'count')} of ${valueText(of.of, 'count')} (${formatPercentOf(of.n, of.of)})`,
  ];
  page.table(
    [{ title: 'Tokens used' }, ...DISTRIBUTION_COLUMNS, { title: 'Recorded for' }],
    [
      row('per session', report.tokens_per_run, report.output_is_lower_bound),
      row('per task', report.tokens_per_task, report.output_is_lower_bound),
      row('per step', report.tokens_per_step, false),
    ],
  );
}

function resumeCostText({ resuming: { pauses, cache_misses, tokens, share, usd } }: EfficiencyReport): string {
  const pause = `of ${CACHE_EXPIRY_SECONDS / 60} minutes or more`;
  if (tokens === null) return 'not in the logs';
  if (pauses === 0) return `no pause ${pause}`;
  return `${tokenCountText(tokens)} tokens sent again after ${cache_misses} of ${plural(pauses, 'pause')} ${pause}: ${valueText(share, 'share')} of all input and cache writes${usd ? `, which cost ${valueText(usd, 'dollars')} more` : ''}`;
}

function renderBilling(page: TerminalPage, report: EfficiencyReport): void {
  const { billed_tokens, output_is_lower_bound, cache_hit_share, spend } = report;
  page.heading('Billed');
  page.table(
    [{}, { share: 1, wrap: true }],
    [
      ['Tokens', billedTokensText(billed_tokens) + (output_is_lower_bound ? ' or more' : '')],
      [
        'Cache hits',
        cache_hit_share === null ? 'no cache in the logs' : `${valueText(cache_hit_share, 'share')} of prompt tokens`,
      ],
      ['Resuming', resumeCostText(report)],
      ...spendRows(spend),
    ],
  );
}

function renderTokensByTool(page: TerminalPage, { by_tool, spend }: EfficiencyReport): void {
  if (by_tool.length === 0) return;
  page.heading(
    'By tool',
    by_tool.length > MAX_TOOLS_SHOWN
      ? `(the ${MAX_TOOLS_SHOWN} costliest of ${by_tool.length}; tokens per step)`
      : '(tokens per step)',
  );
  page.table(
    [{ share: 1 }, ...['Steps', 'Tokens', 'Share', 'Spend', 'Failed'].map(rightAlignedColumn), ...DISTRIBUTION_COLUMNS],
    by_tool
      .slice(0, MAX_TOOLS_SHOWN)
      .map((each) => [
        each.tool,
        ...costCells(each, spend),
        String(each.failed),
        ...distributionCells(each.tokens_per_step),
      ]),
  );
}

function renderTokensByModel(page: TerminalPage, { by_model }: EfficiencyReport): void {
  // Hide an undercounted figure: it can be 1% of the real one, and would make the model look cheap.
  const output = (use: TokenUse): string =>
    use.output_is_lower_bound ? 'unknown' : tokenCountText(use.billed_tokens.output);
  // The 95% column is left out to make room for the spend.
  page.heading('By model', '(tokens per task; the median step; billed output; cache hits)');
  page.table(
    [
      { share: 1 },
      rightAlignedColumn('Tasks'),
      ...DISTRIBUTION_COLUMNS.slice(0, -1),
      ...['Step', 'Output', 'Cache', 'Spend'].map(rightAlignedColumn),
    ],
    by_model.map((each) => [
      each.model ?? 'not in the log',
      String(each.tokens_per_task.of),
      ...distributionCells(each.tokens_per_task, each.output_is_lower_bound).slice(0, -1),
      tokenCountText(each.tokens_per_step.median),
      output(each),
      valueText(each.cache_hit_share, 'share'),
      spendText(each.spend),
    ]),
  );
}

function renderCostlySteps(page: TerminalPage, title: string, locations: CostlySteps[], noun: string): void {
  page.heading(title, locations.length === 0 ? 'none' : '');
  for (const { tokens, usd, steps, subject, source, line } of locations) {
    const cost = `${tokens === null ? '' : `${tokenCountText(tokens)} tokens in `}${plural(steps, noun)}${usd === null ? '' : `, ${valueText(usd, 'dollars')}`}`;
    page.paragraph([
      withTone('fair', cost),
      subject && `: ${clipToWidth(subject, page.terminal.columns - cost.length - LOCATION_INDENT)}`,
    ]);
    page.paragraph(
      withTone('faint', clippedFileAndLine(source, line, page.terminal, LOCATION_INDENT)),
      ' '.repeat(LOCATION_INDENT),
    );
  }
}

export function renderEfficiency(page: TerminalPage, report: EfficiencyReport, commands: SuggestedCommands): void {
  const hasTasks = renderReportHeader(page, 'Efficiency', report, commands.rerun('efficiency'));
  // A task that began before the window may have gone on in it.
  if (!hasTasks && report.billed_tokens.output !== null) renderBilling(page, report);
  if (hasTasks) {
    const { waste, spend } = report;
    renderTokenDistributions(page, report);
    renderBilling(page, report);
    page.heading('Waste');
    page.table(
      [{}, ...['Steps', 'Tokens', 'Share', 'Spend'].map(rightAlignedColumn)],
      [
        ...WASTE_KINDS.map((kind) => [WASTE_LABELS[kind], ...costCells(waste[kind], spend)]),
        ['in all', ...costCells(waste, spend)],
      ],
    );
    renderTokensByTool(page, report);
    renderTokensByModel(page, report);
    renderCostlySteps(page, 'Costliest retries of a failing call', report.retry_loops, 'attempt');
    if (report.most_wasteful.length > 0) renderCostlySteps(page, 'Tasks with most waste', report.most_wasteful, 'step');
  }
  renderFootnotes(page, report.notes);
}
