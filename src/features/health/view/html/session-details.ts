import { problemsOf } from '../../../../analysis/diagnosis.ts';
import { excerpt } from '../../../../base/excerpt.ts';
import { recordBlocks } from '../../../../render/blocks.ts';
import { type Folders, fitnessText, shortId } from '../../../../render/figures.ts';
import type { SessionDetails } from '../../../../render/page-data.ts';
import { intentText, sessionSubtitle } from '../../../../render/sections.ts';
import type { Receipt } from '../../../receipt/index.ts';
import { renderTask, renderTotals } from '../../../receipt/view.ts';

const INTENT_LENGTH = 160;

export function sessionDetails(receipt: Receipt, target: number, folders: Folders): SessionDetails {
  return {
    title: `Session ${shortId(receipt.session_id)}`,
    facts: sessionSubtitle(receipt),
    tasks: receipt.tasks.map((task) => ({
      number: task.number,
      fitness: fitnessText(task.overall_fitness, target),
      intent: intentText(excerpt(task.user_intent, INTENT_LENGTH)),
      problems: problemsOf({ ...task, responses: [] }).join(', ') || task.outcome,
      blocks: recordBlocks((writer) => renderTask(writer, task, receipt), folders),
    })),
    totals: recordBlocks((writer) => renderTotals(writer, receipt), folders),
  };
}
