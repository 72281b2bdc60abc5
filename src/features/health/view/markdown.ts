import type { TaskPointer } from '../../../analysis/diagnosis.ts';
import { excerpt } from '../../../base/excerpt.ts';
import { recordBlocks } from '../../../render/blocks.ts';
import { type Folders, fitnessText, shortId } from '../../../render/figures.ts';
import { markdownOf } from '../../../render/markdown.ts';
import { type PageWriter, rightAligned } from '../../../render/page.ts';
import { intentText } from '../../../render/sections.ts';
import type { HealthReport } from '../report.ts';
import { renderHealth } from './text.ts';

const INTENT_LENGTH = 100;

function taskTable(writer: PageWriter, pointers: TaskPointer[], target: number): void {
  writer.table(
    [rightAligned('Fitness'), { title: 'Task' }, { title: 'Request' }, { title: 'What went wrong' }],
    pointers.map(({ overall_fitness, session_id, task, user_intent, problems }) => [
      fitnessText(overall_fitness, target),
      `${shortId(session_id)} task ${task}`,
      intentText(excerpt(user_intent, INTENT_LENGTH)),
      problems.join(', '),
    ]),
  );
}

export function healthMarkdown(report: HealthReport, folders: Folders): string {
  return markdownOf(recordBlocks((writer) => renderHealth(writer, report, taskTable), folders));
}
