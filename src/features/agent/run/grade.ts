import { finishCommand, printResult } from '../../../terminal/print.ts';
import { type LlmSendFlags, printNotice, renderSendSummary, sendIfConfirmed } from '../../../terminal/prompts.ts';
import { withRunOptions } from '../../../terminal/run-options.ts';
import { prepareGrades } from '../grade.ts';
import type { GradeOptions } from '../sessions-to-grade.ts';
import { renderGrades } from '../view/grades.ts';

export async function run(paths: string[], flags: LlmSendFlags & GradeOptions): Promise<void> {
  const prepared = await withRunOptions(flags, (options) => prepareGrades({ ...flags, ...options, paths }));
  const { sending, unsent, digests } = prepared;
  const context = `its goal, its steps and what it shipped${flags.goals ? ', and the goals file' : ''}`;
  if (sending.messages > 0) printNotice((page) => renderSendSummary(page, sending, 'session', 0, context));
  const sent = sending.messages > 0 || flags.dryRun ? await sendIfConfirmed(prepared, flags) : await prepared.run();
  const result = sent ?? unsent;
  if (sent || sending.messages === 0 || flags.json)
    printResult(flags.dryRun ? { ...result, digests } : result, flags, renderGrades);
  const hasGrade = result.sessions.some(({ grade }) => grade !== null);
  finishCommand(result, flags.json === true, sent ? hasGrade : result.sessions.length > 0);
}
