import type { TaskDiagnosis } from '../../../analysis/diagnosis.ts';
import { excerpt } from '../../../base/excerpt.ts';
import { captureAsBlocks } from '../../../render/blocks.ts';
import { type CwdAndHome, fitnessText, shortId } from '../../../render/figures.ts';
import { blocksToMarkdown } from '../../../render/markdown.ts';
import { type PageWriter, rightAlignedColumn } from '../../../render/page.ts';
import { intentText } from '../../../render/sections.ts';
import type { HealthReport } from '../report.ts';
import { renderHealth } from './text.ts';

const MAX_INTENT_LENGTH = 100;

function renderTaskTable(writer: PageWriter, pointers: TaskDiagnosis[], target: number): void {
  writer.table(
    [rightAlignedColumn('Fitness'), { title: 'Task' }, { title: 'Request' }, { title: 'What went wrong' }],
    pointers.map(({ overall_fitness, session_id, task, user_intent, problems }) => [
      fitnessText(overall_fitness, target),
      `${shortId(session_id)} task ${task}`,
      intentText(excerpt(user_intent, MAX_INTENT_LENGTH)),
      problems.join(', '),
    ]),
  );
}

export function healthMarkdown(report: HealthReport, folders: CwdAndHome): string {
  return blocksToMarkdown(captureAsBlocks((writer) => renderHealth(writer, report, renderTaskTable), folders));
}
