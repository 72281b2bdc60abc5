import { durationText, spendText } from '../../../../analysis/value-text.ts';
import { groupBy } from '../../../../base/group.ts';
import { totalOfKnown } from '../../../../base/numbers.ts';
import { captureAsBlocks } from '../../../../render/blocks.ts';
import {
  type CwdAndHome,
  fitnessText,
  formatDecimal,
  shortId,
  shortPath,
  stepCountsText,
} from '../../../../render/figures.ts';
import type { SessionDetails } from '../../../../render/page-data.ts';
import { sessionSubtitle } from '../../../../render/sections.ts';
import { buildTitle } from '../../../../render/titles.ts';
import type { Receipt } from '../../../receipt/index.ts';
import { foldConversation, renderScoreDetails, workVerdictText } from '../../../receipt/view.ts';

/** One word for what git says of the session's changes, or a count of each. */
function shippedText({ tasks }: Receipt): string {
  const counts = [
    ...groupBy(
      tasks.flatMap(({ shipped }) => shipped?.fate ?? []),
      (fate) => fate,
    ),
  ];
  if (counts.length <= 1) return counts[0]?.[0] ?? 'no changes';
  return counts.map(([fate, { length }]) => `${length} ${fate}`).join(', ');
}

export function buildSessionDetails(id: string, receipt: Receipt, target: number, folders: CwdAndHome): SessionDetails {
  const { tasks } = receipt;
  const name = `Session ${shortId(receipt.session_id)}`;
  return {
    id,
    title: buildTitle(tasks) || name,
    facts: `${name} · ${sessionSubtitle(receipt)}`,
    source: shortPath(receipt.source, folders),
    fitness: formatDecimal(receipt.session_average_fitness),
    verdict: { ...receipt.verdict, text: workVerdictText(receipt.verdict) },
    figures: [
      ['Steps', stepCountsText(receipt.totals)],
      ['Working time', durationText(totalOfKnown(tasks.map((task) => task.wall_time)))],
      ['Spend at API prices', spendText(receipt.spend)],
      ['Shipped', shippedText(receipt)],
    ],
    tasks: tasks.map((task) => ({
      number: task.number,
      title: buildTitle([task]),
      fitness: fitnessText(task.overall_fitness, target),
      verdict: { ...task.verdict, text: workVerdictText(task.verdict) },
      entries: foldConversation(task, receipt),
      score: captureAsBlocks((writer) => renderScoreDetails(writer, task, receipt), folders),
    })),
  };
}
