import type { TaskDiagnosis } from '../../../analysis/diagnosis.ts';
import type { SuggestedCommands } from '../../../analysis/suggested-commands.ts';
import { countLines } from '../../../base/excerpt.ts';
import { excerpt } from '../../../base/one-line.ts';
import { captureAsBlocks } from '../../../render/blocks.ts';
import { type CwdAndHome, fitnessText, shortId } from '../../../render/figures.ts';
import { renderGate } from '../../../render/gate.ts';
import { blocksToMarkdown } from '../../../render/markdown.ts';
import { commandText, type PageWriter, rightAlignedColumn } from '../../../render/page.ts';
import type { HealthReport } from '../report.ts';
import { chooseRowLimits, type HealthViewOptions, renderHealthWithin } from './text.ts';

const MAX_INTENT_LENGTH = 100;

function renderTaskTable(
  writer: PageWriter,
  tasks: TaskDiagnosis[],
  target: number,
  commands?: SuggestedCommands,
): void {
  const hasText = tasks.some(({ user_intent }) => user_intent !== '');
  writer.table(
    [
      rightAlignedColumn('Fitness'),
      { title: 'Task' },
      { title: 'What went wrong' },
      ...(hasText ? [{ title: 'Request' }] : []),
    ],
    tasks.map((each) => {
      const command = commands?.receipt(each, each.task);
      return [
        fitnessText(each.overall_fitness, target),
        command ? commandText(command) : `${shortId(each.session_id)} task ${each.task}`,
        each.problems.join(', '),
        excerpt(each.user_intent, MAX_INTENT_LENGTH),
      ];
    }),
  );
}

const listWorthReading: HealthViewOptions['listWorthReading'] = (writer, tasks, target, commands) => {
  if (tasks.length === 0) return;
  writer.heading('Worth reading');
  renderTaskTable(writer, tasks, target, commands);
};

export function healthMarkdown(report: HealthReport, folders: CwdAndHome, given: HealthViewOptions): string {
  const options = { ...given, listWorthReading };
  const toMarkdown = (draw: (writer: PageWriter) => void): string => blocksToMarkdown(captureAsBlocks(draw, folders));
  const limits = chooseRowLimits(options.verbose, (trial) =>
    countLines(toMarkdown((writer) => renderHealthWithin(writer, report, options, trial))),
  );
  return toMarkdown((writer) => {
    renderHealthWithin(writer, report, options, limits);
    if (report.gate) renderGate(writer, report.gate, (page, tasks, target) => renderTaskTable(page, tasks, target));
  });
}
