import { plural } from '../../../base/excerpt.ts';
import { formatDecimal, shortPath } from '../../../render/figures.ts';
import { type Column, type StyledText, type TerminalPage, withTone } from '../../../render/page.ts';
import { renderFootnotes, scorerLabels } from '../../../render/sections.ts';
import { SIGNALS } from '../../../signals/signal.ts';
import type { PrecisionRecall } from '../compute/accuracy.ts';
import type { Evaluation } from '../evaluate.ts';

function numberColumns(titles: readonly string[]): Column[] {
  return [{}, ...titles.map((title): Column => ({ title, align: 'right' }))];
}

function precisionRecallRow(
  name: StyledText,
  { precision, recall, f1, labelled, predicted }: PrecisionRecall,
): StyledText[] {
  return [
    name,
    formatDecimal(precision),
    formatDecimal(recall),
    formatDecimal(f1),
    String(labelled),
    String(predicted),
  ];
}

export function renderEvaluation(page: TerminalPage, evaluation: Evaluation): void {
  const { messages, pushback, opens, confusion, calibration_error, decided_by_labels, errors } = evaluation;
  const share = (count: number): string => `${((100 * count) / messages).toFixed(1)}%`;
  const facts = [
    shortPath(evaluation.file, page.terminal),
    plural(messages, 'message'),
    ...scorerLabels(evaluation.scorer),
  ];
  page.heading('Signal accuracy', `· ${facts.join(' · ')}`);
  page.gap();
  page.table(numberColumns(['Precision', 'Recall', 'F1', 'Labelled', 'Predicted']), [
    precisionRecallRow(withTone('strong', 'pushback'), pushback),
    ...SIGNALS.map((signal) => precisionRecallRow(signal, evaluation.signals[signal])),
    ...Object.entries(evaluation.roles).map(([role, figures]) => precisionRecallRow(`role ${role}`, figures)),
    ...(opens ? [precisionRecallRow('opens a task', opens)] : []),
  ]);
  page.gap();
  page.paragraph(`The signal is right for ${share(evaluation.accuracy * messages)} of the messages.`);
  page.paragraph(`Pushback rate: ${share(pushback.predicted)} predicted, ${share(pushback.labelled)} labelled.`);
  if (calibration_error !== null)
    page.paragraph(
      `Confidence is off by ${formatDecimal(calibration_error, 3)} on average (expected calibration error).`,
    );

  page.heading('Confusion', '(a row for each label, a column for each verdict)');
  page.table(
    numberColumns(SIGNALS.map((signal) => (signal.length > 9 ? `${signal.slice(0, 7)}.` : signal))),
    SIGNALS.map((labelled) => [
      labelled,
      ...SIGNALS.map((verdict) =>
        withTone(verdict === labelled ? 'strong' : 'faint', String(confusion[labelled][verdict])),
      ),
    ]),
  );
  const notes = [
    decided_by_labels > 0 &&
      `Your labels or example messages decided ${plural(decided_by_labels, 'verdict')}; --no-labels leaves the labels out.`,
    errors.length > 0 && `Left out ${plural(errors.length, 'line')} that could not be read.`,
  ].filter((note) => note !== false);
  renderFootnotes(page, notes);
}
