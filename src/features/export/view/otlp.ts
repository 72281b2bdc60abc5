import type { Row } from '../../../analysis/row-schema.ts';
import { digest } from '../../../base/digest.ts';
import { COMPONENTS } from '../../../scoring/formulas.ts';

const EVENT_NAME = 'gen_ai.evaluation.result';
const INFO_SEVERITY_NUMBER = 9;

type OtlpValue = { stringValue: string } | { intValue: string } | { doubleValue: number };
type Attributes = Record<string, OtlpValue | null>;

function toOtlpString(value: string | null): OtlpValue | null {
  return value ? { stringValue: value } : null;
}

/** OTLP JSON encodes 64-bit integers as strings. */
function toOtlpInteger(value: number | null): OtlpValue | null {
  return value === null ? null : { intValue: String(Math.round(value)) };
}

function toKeyValueList(attributes: Attributes): object[] {
  return Object.entries(attributes).flatMap(([key, value]) => (value ? { key, value } : []));
}

/** Only the fitness event has these attributes, so that summing over events counts them once. */
function fitnessAttributes(row: Row, passes: boolean): Attributes {
  return {
    'gen_ai.evaluation.score.label': toOtlpString(passes ? 'pass' : 'fail'),
    ...('task' in row
      ? {
          'gen_ai.evaluation.explanation': toOtlpString(row.problems.join(', ')),
          'obs.outcome': toOtlpString(row.outcome),
        }
      : { 'obs.tasks': toOtlpInteger(row.tasks) }),
    'obs.pushback_count': toOtlpInteger(row.pushback_count),
    'obs.tool_calls': toOtlpInteger(row.tool_calls),
    'obs.tokens_used': toOtlpInteger(row.tokens_used),
    'obs.spend_usd': row.spend_usd === null ? null : { doubleValue: row.spend_usd },
    'obs.unpriced_tokens': toOtlpInteger(row.unpriced_tokens || null),
  };
}

/** One log record for fitness, and one for each known component. They contain no transcript text or paths. */
function buildEvaluationEvents(row: Row, target: number): object[] {
  const isTask = 'task' in row;
  const fitness = isTask ? row.overall_fitness : row.session_average_fitness;
  const subject: Attributes = {
    'gen_ai.conversation.id': toOtlpString(row.session_id),
    'gen_ai.agent.name': toOtlpString(row.agent),
    'gen_ai.response.model': toOtlpString(row.model),
    'obs.level': toOtlpString(isTask ? 'task' : 'session'),
    'obs.id': toOtlpString(row.id),
    'obs.task': toOtlpInteger(isTask ? row.task : null),
    'obs.project': toOtlpString(row.project),
    'obs.profile': toOtlpString(row.profile),
    'obs.scoring_version': toOtlpInteger(row.scoring_version),
  };
  const event = (name: string, score: number, more: Attributes = {}): object => ({
    timeUnixNano: String(BigInt(Math.max(0, Date.parse(row.started_at))) * 1_000_000n),
    severityNumber: INFO_SEVERITY_NUMBER,
    severityText: 'INFO',
    eventName: EVENT_NAME,
    // Many viewers show only the body, and read the event name from the older `event.name` attribute.
    body: toOtlpString(`${name} ${score}`),
    attributes: toKeyValueList({
      'event.name': toOtlpString(EVENT_NAME),
      'gen_ai.evaluation.name': toOtlpString(name),
      'gen_ai.evaluation.score.value': { doubleValue: score },
      ...more,
      ...subject,
      'log.record.uid': toOtlpString(digest(row.id, name)),
    }),
  });
  return [
    event('fitness', fitness, fitnessAttributes(row, fitness >= target)),
    ...COMPONENTS.flatMap((component) => (row[component] === null ? [] : event(component, row[component]))),
  ];
}

/** The body of a POST to `/v1/logs`. */
export function buildLogsRequest(rows: Row[], target: number, version: string): object {
  const logRecords = rows.flatMap((row) => buildEvaluationEvents(row, target));
  const resource = { attributes: toKeyValueList({ 'service.name': toOtlpString('agent-obs') }) };
  return { resourceLogs: [{ resource, scopeLogs: [{ scope: { name: 'agent-obs', version }, logRecords }] }] };
}

/** `buildLogsRequest` as JSON text, one row at a time, because the whole can exceed the maximum string length. */
export function* logsRequestJsonChunks(
  rows: Row[],
  target: number,
  version: string,
  jsonOf: (value: object) => string,
): Generator<string> {
  const [opening, closing] = jsonOf(buildLogsRequest([], target, version)).split('[]');
  yield `${opening}[`;
  for (const [at, row] of rows.entries())
    yield (at > 0 ? ',' : '') + jsonOf(buildEvaluationEvents(row, target)).trimEnd().slice(1, -1);
  yield `]${closing}`;
}
