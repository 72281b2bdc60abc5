import { getOrCompute } from '../base/once.ts';
import type { BilledResponse, BilledResponses, SessionMetrics, SessionSummary } from './schema.ts';

/** Responses are most of a summary, and are seldom read. This holds them as one string, without their keys. */
class CompactResponses implements BilledResponses {
  readonly length: number;
  private readonly json: string;

  constructor(responses: BilledResponse[]) {
    const shared = new Map<string, number>();
    const rows = responses.map(({ id, tokens, epoch_seconds, ...rest }) => {
      const position = getOrCompute(shared, JSON.stringify(rest), () => shared.size);
      return [id, tokens, epoch_seconds, position];
    });
    this.length = responses.length;
    this.json = JSON.stringify([[...shared.keys()], rows]);
  }

  *[Symbol.iterator](): Iterator<BilledResponse> {
    const [shared, rows] = JSON.parse(this.json);
    for (const [id, tokens, seconds, position] of rows)
      yield { id, tokens, epoch_seconds: seconds ?? undefined, ...JSON.parse(shared[position]) };
  }
}

/**
 * A small copy of a session, for a scan that keeps thousands. It has no steps, lesson facts or conversation, and its
 * excerpts are new strings, because a slice would keep the whole text in memory.
 */
export function toSessionSummary(metrics: SessionMetrics): SessionSummary {
  const { scorer, turns, task_metrics, overhead_responses, ...rest } = metrics;
  const copy = JSON.parse(
    JSON.stringify({
      ...rest,
      turns: turns?.map(({ lesson_facts: _facts, full_text: _text, replies: _replies, ...turn }) => turn),
      task_metrics: task_metrics.map(
        ({ execution_trace: _steps, lesson_facts: _facts, responses: _all, ...task }) => task,
      ),
    }),
  );
  for (const [at, task] of task_metrics.entries())
    copy.task_metrics[at].responses = new CompactResponses(task.responses);
  return { ...copy, scorer, overhead_responses: new CompactResponses(overhead_responses) };
}
