import { problemsOf } from '../../analysis/diagnosis.ts';
import type { Receipt } from '../../analysis/receipt.ts';
import { excerpt } from '../../base/excerpt.ts';
import { blocksOf } from '../blocks.ts';
import { type Folders, fitnessText, shortId } from '../figures.ts';
import { renderTask, renderTotals } from '../receipt.ts';
import { intentText, sessionFacts } from '../sections.ts';
import type { SessionSheet } from './page-data.ts';

const INTENT_LENGTH = 160;

export function sessionSheet(receipt: Receipt, target: number, folders: Folders): SessionSheet {
  return {
    title: `Session ${shortId(receipt.session_id)}`,
    facts: sessionFacts(receipt),
    tasks: receipt.tasks.map((task) => ({
      number: task.number,
      fitness: fitnessText(task.overall_fitness, target),
      intent: intentText(excerpt(task.user_intent, INTENT_LENGTH)),
      problems: problemsOf({ ...task, responses: [] }).join(', ') || task.outcome,
      blocks: blocksOf((sheet) => renderTask(sheet, task, receipt), folders),
    })),
    totals: blocksOf((sheet) => renderTotals(sheet, receipt), folders),
  };
}
