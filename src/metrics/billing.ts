import { totalOfKnown } from '../base/numbers.ts';
import type { Response } from '../session/session.ts';
import type { BilledResponses, BilledTokens, SessionSummary } from './schema.ts';

export function billedResponses(responses: Response[]): BilledResponses {
  return responses.map(({ id, usage, bill = usage }) => ({
    id,
    tokens: bill && [bill.input, bill.cacheWrite, bill.cacheRead, bill.output],
  }));
}

export function responsesIn(session: SessionSummary): BilledResponses[] {
  return [session.overhead_responses, ...session.task_metrics.map((task) => task.responses)];
}

function larger(a: number | null, b: number | null): number | null {
  return a === null || b === null ? (a ?? b) : Math.max(a, b);
}

/** A response counts once however many files repeat it, with the largest value that any of them gives for each figure. */
export function billedTotal(parts: BilledResponses[]): BilledTokens {
  const largest = new Map<string, (number | null)[]>();
  for (const part of parts) {
    for (const { id, tokens: figures } of part) {
      const earlier = largest.get(id);
      if (figures)
        largest.set(id, earlier ? figures.map((figure, at) => larger(figure, earlier[at] ?? null)) : figures);
    }
  }
  const column = (at: number): number | null =>
    totalOfKnown([...largest.values()].map((figures) => figures[at] ?? null));
  return { input: column(0), cache_write: column(1), cache_read: column(2), output: column(3) };
}
