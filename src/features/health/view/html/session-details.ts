import { describeTaskProblems } from '../../../../analysis/diagnosis.ts';
import { excerpt } from '../../../../base/excerpt.ts';
import { captureAsBlocks } from '../../../../render/blocks.ts';
import { type CwdAndHome, fitnessText, OUTCOME_TEXTS, shortId } from '../../../../render/figures.ts';
import type { SessionDetails } from '../../../../render/page-data.ts';
import { intentText, sessionSubtitle } from '../../../../render/sections.ts';
import type { Receipt } from '../../../receipt/index.ts';
import { renderScoreDetails, renderTotals } from '../../../receipt/view.ts';

const MAX_INTENT_LENGTH = 160;

export function buildSessionDetails(receipt: Receipt, target: number, folders: CwdAndHome): SessionDetails {
  return {
    title: `Session ${shortId(receipt.session_id)}`,
    facts: sessionSubtitle(receipt),
    tasks: receipt.tasks.map((task) => ({
      number: task.number,
      fitness: fitnessText(task.overall_fitness, target),
      intent: intentText(excerpt(task.user_intent, MAX_INTENT_LENGTH)),
      problems: describeTaskProblems({ ...task, responses: [] }).join(', ') || OUTCOME_TEXTS[task.outcome],
      blocks: captureAsBlocks((writer) => renderScoreDetails(writer, task, receipt), folders),
    })),
    totals: captureAsBlocks((writer) => renderTotals(writer, receipt), folders),
  };
}
