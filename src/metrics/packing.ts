import type { BilledResponse, BilledResponses, Scorer, SessionMetrics, SessionSummary } from './schema.ts';

/** Parses responses lazily: they make up most of a summary, and most reports read few of them. */
class PackedResponses implements BilledResponses {
  readonly length: number;
  private readonly json: string;

  constructor([length, json]: PackedResponseData) {
    this.length = length;
    this.json = json;
  }

  *[Symbol.iterator](): Iterator<BilledResponse> {
    for (const [id, tokens, seconds, model] of JSON.parse(this.json))
      yield { id, tokens, epoch_seconds: seconds ?? undefined, model };
  }
}

type PackedResponseData = [length: number, json: string];

function packResponses(responses: BilledResponse[]): PackedResponseData {
  return [
    responses.length,
    JSON.stringify(
      responses.map(({ id, tokens, epoch_seconds, model }) => [id, tokens, epoch_seconds, ...(model ? [model] : [])]),
    ),
  ];
}

/** Serialises a session without its steps, lesson facts and scorer. */
export function packSummary(metrics: SessionMetrics): string {
  return JSON.stringify({
    ...metrics,
    scorer: null,
    overhead_responses: packResponses(metrics.overhead_responses),
    task_metrics: metrics.task_metrics.map((task) => ({
      ...task,
      execution_trace: undefined,
      lesson_facts: undefined,
      responses: packResponses(task.responses),
    })),
  });
}

export function unpackSummary(text: string, scorer: Scorer): SessionSummary {
  const summary = JSON.parse(text);
  summary.scorer = scorer;
  summary.overhead_responses = new PackedResponses(summary.overhead_responses);
  for (const task of summary.task_metrics) task.responses = new PackedResponses(task.responses);
  return summary;
}

/** Copies a session without its steps and lesson facts, so that the full metrics can be garbage-collected. */
export function toSessionSummary(metrics: SessionMetrics): SessionSummary {
  return unpackSummary(packSummary(metrics), metrics.scorer);
}
