import type { Row } from '../../../analysis/row-schema.ts';
import { digest } from '../../../base/digest.ts';
import { COMPONENTS } from '../../../scoring/formulas.ts';

const EVENT_NAME = 'gen_ai.evaluation.result';
const INFO = 9;

type Value = { stringValue: string } | { intValue: string } | { doubleValue: number };
type Attributes = Record<string, Value | null>;

function text(value: string | null): Value | null {
  return value ? { stringValue: value } : null;
}

/** OTLP JSON encodes 64-bit integers as strings. */
function integer(value: number | null): Value | null {
  return value === null ? null : { intValue: String(Math.round(value)) };
}

function keyValueList(attributes: Attributes): object[] {
  return Object.entries(attributes).flatMap(([key, value]) => (value ? { key, value } : []));
}

/** Only the fitness event has these attributes, so that summing over events counts them once. */
function fitnessAttributes(row: Row, passes: boolean): Attributes {
  return {
    'gen_ai.evaluation.score.label': text(passes ? 'pass' : 'fail'),
    ...('task' in row
      ? { 'gen_ai.evaluation.explanation': text(row.problems.join(', ')), 'obs.outcome': text(row.outcome) }
      : { 'obs.tasks': integer(row.tasks) }),
    'obs.pushback_count': integer(row.pushback_count),
    'obs.tool_calls': integer(row.tool_calls),
    'obs.tokens_used': integer(row.tokens_used),
  };
}

/** One log record for fitness, and one for each known component. They contain no transcript text or paths. */
function evaluationEvents(row: Row, target: number): object[] {
  const isTask = 'task' in row;
  const fitness = isTask ? row.overall_fitness : row.session_average_fitness;
  const subject: Attributes = {
    'gen_ai.conversation.id': text(row.session_id),
    'gen_ai.agent.name': text(row.agent),
    'gen_ai.response.model': text(row.model),
    'obs.level': text(isTask ? 'task' : 'session'),
    'obs.id': text(row.id),
    'obs.task': integer(isTask ? row.task : null),
    'obs.project': text(row.project),
    'obs.profile': text(row.profile),
    'obs.scoring_version': integer(row.scoring_version),
  };
  const event = (name: string, score: number, more: Attributes = {}): object => ({
    timeUnixNano: String(BigInt(Math.max(0, Date.parse(row.started_at))) * 1_000_000n),
    severityNumber: INFO,
    severityText: 'INFO',
    eventName: EVENT_NAME,
    // Many viewers show only the body, and read the event name from the older `event.name` attribute.
    body: text(`${name} ${score}`),
    attributes: keyValueList({
      'event.name': text(EVENT_NAME),
      'gen_ai.evaluation.name': text(name),
      'gen_ai.evaluation.score.value': { doubleValue: score },
      ...more,
      ...subject,
      'log.record.uid': text(digest(row.id, name)),
    }),
  });
  return [
    event('fitness', fitness, fitnessAttributes(row, fitness >= target)),
    ...COMPONENTS.flatMap((component) => (row[component] === null ? [] : event(component, row[component]))),
  ];
}

/** The body of a POST to `/v1/logs`. */
export function logsRequest(rows: Row[], target: number, version: string): object {
  const logRecords = rows.flatMap((row) => evaluationEvents(row, target));
  const resource = { attributes: keyValueList({ 'service.name': text('agent-obs') }) };
  return { resourceLogs: [{ resource, scopeLogs: [{ scope: { name: 'agent-obs', version }, logRecords }] }] };
}

/** `logsRequest` as JSON text, one row at a time, because the whole can exceed the maximum string length. */
export function* logsRequestChunks(
  rows: Row[],
  target: number,
  version: string,
  jsonOf: (value: object) => string,
): Generator<string> {
  const [opening, closing] = jsonOf(logsRequest([], target, version)).split('[]');
  yield `${opening}[`;
  for (const [at, row] of rows.entries())
    yield (at > 0 ? ',' : '') + jsonOf(evaluationEvents(row, target)).trimEnd().slice(1, -1);
  yield `]${closing}`;
}
