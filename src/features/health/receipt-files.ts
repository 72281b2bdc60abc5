import { withCurrentScorer } from '../../analysis/current-scores.ts';
import type { ShippingLookup } from '../../analysis/shipped.ts';
import { once } from '../../base/once.ts';
import type { BilledSum, Scorer, SessionSummary } from '../../metrics/schema.ts';
import { withoutText } from '../../metrics/transcript-text.ts';
import { type OwnPrices, Prices } from '../../prices/prices.ts';
import type { TaskShipping } from '../../shipping/evidence.ts';
import type { IndexedSession } from '../../store/index/indexed-session.ts';
import { readMetricsFile } from '../../store/metrics-folder.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type Receipt, toReceipt } from '../receipt/index.ts';

/** What a thread without a workspace needs to know of one stored session. */
export interface ReceiptFile {
  path: string;
  project: string | null;
  /** By task id. The index's sum saves pricing each response again. */
  tasks: Map<string, { shipping?: TaskShipping; sum?: BilledSum }>;
}

export interface ReceiptSettings {
  scorer: Scorer;
  prices: OwnPrices;
  hasText: boolean;
}

/** The lookup gives null for a session that is not stored, that a label changes, or that may hold forgotten text. */
export function createReceiptFileLookup(
  { store }: Workspace,
  shippingOf: ShippingLookup,
): (session: SessionSummary) => ReceiptFile | null {
  const { index } = store.stored;
  const files = once(() => {
    const unlabelled = index.listUnlabelledFiles();
    for (const id of index.idsWithHashes(store.forgottenHashes())) unlabelled.delete(id);
    return unlabelled;
  });
  return (session) => {
    const { id, view, project, task_metrics } = session as IndexedSession;
    const file = view.rows.index === index ? files().get(id) : undefined;
    if (file === undefined) return null;
    const tasks = new Map(
      task_metrics.map((task) => [task.id, { shipping: shippingOf({ session, task }), sum: task.responses.sum }]),
    );
    return { path: store.metrics.pathOf(file), project, tasks };
  };
}

export function createReceiptReader({ scorer, prices, hasText }: ReceiptSettings): (file: ReceiptFile) => Receipt {
  const allPrices = new Prices(prices);
  return ({ path, project, tasks }) => {
    const stored = readMetricsFile(path, true);
    for (const { id, responses } of stored.task_metrics) Object.assign(responses, { sum: tasks.get(id)?.sum });
    const metrics = withCurrentScorer({ ...stored, project }, scorer);
    return toReceipt(hasText ? metrics : withoutText(metrics), undefined, {
      prices: allPrices,
      shippingOf: ({ task }) => tasks.get(task.id)?.shipping,
    });
  };
}
