import type { TaskPointer } from '../analysis/diagnosis.ts';
import { excerpt } from '../base/excerpt.ts';
import type { HealthReport } from '../pipeline/health-report.ts';
import { blocksOf } from './blocks.ts';
import { type Folders, fitnessText, shortId } from './figures.ts';
import { renderHealth } from './health.ts';
import { markdownOf } from './markdown.ts';
import { type PageWriter, rightAligned } from './page.ts';
import { intentText } from './sections.ts';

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
  return markdownOf(blocksOf((writer) => renderHealth(writer, report, taskTable), folders));
}
