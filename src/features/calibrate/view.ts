import type { CostVersusBaseline } from '../../analysis/overview.ts';
import type { RerunCommand } from '../../analysis/suggested-commands.ts';
import { durationText, tokenCountText, UNKNOWN_VALUE_TEXT } from '../../analysis/value-text.ts';
import { formatCountOutOf, plural } from '../../base/excerpt.ts';
import { componentName, formatDecimal, formatPercentOf, shortPath } from '../../render/figures.ts';
import { type StyledText, type TerminalPage, withTone } from '../../render/page.ts';
import { renderFootnotes, renderHints } from '../../render/sections.ts';
import { expectedCost, taskSize } from '../../scoring/calibration.ts';
import { COMPONENTS } from '../../scoring/formulas.ts';
import { MIN_TASKS_TO_FIT } from './compute/baseline-fit.ts';
import { type FiguresUnderSettings, MIN_SESSIONS_FOR_THRESHOLD } from './compute/calibration.ts';
import type { Preference, WorkPriority } from './compute/preference.ts';
import type { CalibrationReport } from './index.ts';

const EXAMPLE_STEP_COUNTS = [0, 10, 50];
const PRIORITY_LABELS: Record<WorkPriority, string> = { thorough: 'thoroughness', fast: 'speed', cheap: 'token cost' };

function preferenceText({ wanted, waived }: Preference): string {
  const parts = [
    ...wanted.map((aim) => `${PRIORITY_LABELS[aim]} matters more`),
    ...waived.map((aim) => `${PRIORITY_LABELS[aim]} matters less`),
  ];
  return `Understood: ${parts.join(', ')}.`;
}

function tasksOverBaselineText({ tasks, tasks_over_baseline: over }: CostVersusBaseline): string {
  return tasks === 0 ? UNKNOWN_VALUE_TEXT : `${formatPercentOf(over, tasks)} (${formatCountOutOf(over, tasks)})`;
}

function renderBeforeAndAfter(
  page: TerminalPage,
  { before, after, preference, fits, total_tasks }: CalibrationReport,
): void {
  const row = (name: string, value: (side: FiguresUnderSettings) => string): StyledText[] => [
    name,
    value(before),
    value(after) === value(before) ? value(after) : withTone('strong', value(after)),
  ];
  const costRows = (cost: 'tokens' | 'seconds', name: string, format: (value: number) => string): StyledText[][] =>
    fits[cost].fitted
      ? [
          ...EXAMPLE_STEP_COUNTS.map((steps) =>
            row(`Usual ${name} for ${steps} useful steps`, (side) =>
              format(expectedCost(side.baselines[cost], taskSize({ useful_steps: steps }))),
            ),
          ),
          row('  tasks that took more', (side) => tasksOverBaselineText(side[cost])),
        ]
      : [];
  page.table(
    [{}, { title: 'Before', align: 'right' }, { title: 'After', align: 'right' }],
    [
      ...costRows('tokens', 'tokens', tokenCountText),
      ...costRows('seconds', 'time', durationText),
      ...(preference ? COMPONENTS : []).map((each) =>
        row(`Weight: ${componentName(each)}`, (side) => formatDecimal(side.weights[each], 3)),
      ),
      ...(total_tasks > 0 ? [row('Mean fitness', (side) => formatDecimal(side.avg_fitness, 3))] : []),
    ],
  );
}

function renderThreshold(page: TerminalPage, { threshold, total_sessions }: CalibrationReport): void {
  page.heading('For CI');
  if (!threshold) {
    page.paragraph(`A threshold needs ${MIN_SESSIONS_FOR_THRESHOLD} sessions, and there are ${total_sessions}.`);
    return;
  }
  page.paragraph(withTone('strong', `Score each run with --fail-under ${formatDecimal(threshold.fail_under)}`));
  page.paragraph(
    `Under the new values, that fails ${threshold.sessions_below} of your ${plural(threshold.sessions, 'session')}. CI needs the same values: save them to the project.`,
  );
}

export function renderCalibration(
  page: TerminalPage,
  report: CalibrationReport,
  keptBaselines: boolean,
  rerun: RerunCommand,
): void {
  const { fits, preference, saved_to } = report;
  page.heading('Calibration', `· ${plural(report.total_tasks, 'task')} in ${plural(report.total_sessions, 'session')}`);
  page.gap();
  if (preference) page.paragraph(preferenceText(preference), '');
  for (const cost of keptBaselines ? [] : (['tokens', 'seconds'] as const)) {
    const name = cost === 'tokens' ? 'token count' : 'time';
    const basis = `${plural(fits[cost].tasks, 'task')} in which you did not push back`;
    page.paragraph(
      fits[cost].fitted
        ? `The usual ${name} now covers nine in ten of your ${basis}.`
        : `The usual ${name} stays: it is recorded for ${basis}, and fitting needs ${MIN_TASKS_TO_FIT}.`,
      '',
    );
  }
  page.gap();
  renderBeforeAndAfter(page, report);
  renderThreshold(page, report);
  page.gap();
  if (saved_to)
    page.paragraph(`Saved in ${shortPath(saved_to, page.terminal)}. Reports apply it to all stored tasks.`, '');
  else if (preference || fits.tokens.fitted || fits.seconds.fitted) {
    page.paragraph('Nothing was saved. --save writes your own settings, and --save-project those of this project.', '');
    renderHints(page, [{ text: 'To save them as your own', command: rerun({ save: true }) }]);
  }
  renderFootnotes(page, report.notes);
}
