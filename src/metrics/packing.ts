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
    const [kinds, rows]: [ResponseKind[], ResponseRow[]] = JSON.parse(this.json);
    for (const [id, tokens, seconds, kind, cache_write_1h] of rows)
      yield { id, tokens, epoch_seconds: seconds ?? undefined, cache_write_1h, ...kinds[kind] };
  }
}

type PackedResponseData = [length: number, json: string];

/** The fields that many responses share. Each combination is stored once, and a row has its index. */
type ResponseKind = Omit<BilledResponse, 'id' | 'tokens' | 'epoch_seconds' | 'cache_write_1h'>;
type ResponseRow = [
  id: string,
  tokens: BilledResponse['tokens'],
  seconds: number | null,
  kind: number,
  oneHour?: number,
];

function packResponses(responses: BilledResponse[]): PackedResponseData {
  const kinds = new Map<string, number>();
  const rows = responses.map((response): ResponseRow => {
    const { id, tokens, epoch_seconds = null, cache_write_1h, ...shared } = response;
    const json = JSON.stringify(shared);
    const kind = kinds.get(json) ?? kinds.size;
    kinds.set(json, kind);
    return cache_write_1h === undefined
      ? [id, tokens, epoch_seconds, kind]
      : [id, tokens, epoch_seconds, kind, cache_write_1h];
  });
  return [responses.length, `[[${[...kinds.keys()].join()}],${JSON.stringify(rows)}]`];
}

/** Serialises a session without its steps, lesson facts and scorer. */
export function packSummary(metrics: SessionMetrics): string {
  return JSON.stringify({
    ...metrics,
    scorer: null,
    overhead_responses: packResponses(metrics.overhead_responses),
    turns: metrics.turns?.map((turn) => ({ ...turn, lesson_facts: undefined })),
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
