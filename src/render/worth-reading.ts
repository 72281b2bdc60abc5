import type { TaskDiagnosis } from '../analysis/diagnosis.ts';
import type { SuggestedCommands } from '../analysis/suggested-commands.ts';
import { fitnessText, shortId } from './figures.ts';
import { clipToWidth, commandText, type PageWriter, withTone } from './page.ts';

const INDENT = ' '.repeat(8);
const MAX_REQUEST_WIDTH = 110;

/** Leaves out the least serious problems until the line fits, since part of a problem would not be understood. */
function problemsLine({ date, problems }: TaskDiagnosis, width: number): string {
  const lines = problems.map((_, at) => `${date}: ${problems.slice(0, at + 1).join(', ')}`);
  return lines.findLast((line) => line.length <= width) ?? clipToWidth(lines[0] ?? date, width);
}

/** Lists each task in three lines: the request, what went wrong, and the command that shows it. */
export function renderWorthReading(
  page: PageWriter,
  tasks: TaskDiagnosis[],
  target: number,
  commands: SuggestedCommands,
): void {
  if (tasks.length === 0) return;
  const width = Math.min(MAX_REQUEST_WIDTH, page.terminal.columns - INDENT.length);
  page.heading('Worth reading', '(low fitness)');
  for (const task of tasks) {
    const name = `Session ${shortId(task.session_id)}, task ${task.task}`;
    const request = task.user_intent === '' ? name : `"${clipToWidth(task.user_intent, width - 2)}"`;
    page.paragraph([fitnessText(task.overall_fitness, target), `  ${request}`]);
    const command = commands.receipt(task, task.task);
    page.paragraph(withTone('faint', problemsLine(task, width)), INDENT);
    if (command) page.paragraph(commandText(command), INDENT);
  }
}
