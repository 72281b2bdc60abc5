import type { AssertionResult } from '../assertions/assertion.ts';
import { concatMap } from '../base/concat-map.ts';
import { round, total, totalOfKnown } from '../base/numbers.ts';
import { inferProject } from '../session/project.ts';
import {
  isHumanMessage,
  type ModelResponse,
  responsesOf,
  type Session,
  type SessionEvent,
  sessionKeyOf,
  stepsOf,
} from '../session/session.ts';
import { toBilledResponses, totalBilledTokens } from './billing.ts';
import type { TextDetail } from './conversation-text.ts';
import { buildTurnAndTaskFields, type TaskMetricsCache } from './derive-tasks.ts';
import { listLoadedGuidance, toUsageLimit } from './guidance-and-limits.ts';
import { type ExcerptCache, withRedactedExcerpts } from './safe-excerpts.ts';
import { SCHEMA_VERSION, type Scorer, type SessionMetrics } from './schema.ts';
import { type AnalysedTurn, buildTurnMetrics, countEvents, type TurnMetricsCache } from './turn-metrics.ts';

export interface MetricsProvenance {
  source: string;
  format: string;
  /** When the file was last written. Used only if the log has no times. */
  fileTime: number;
  scorer: Scorer;
  detail: TextDetail;
}

export type MetricsCache = TurnMetricsCache & ExcerptCache & TaskMetricsCache;

/** No tokenizer fits this many characters in a token, so a lower token count was logged before the output finished. */
const MAX_CHARACTERS_PER_TOKEN = 20;
const MAX_UNKNOWN_RECORD_TYPES = 20;

function undercountsOutputTokens({ outputIsFinal, usage, text }: ModelResponse): boolean {
  return !outputIsFinal && usage !== null && usage.output * MAX_CHARACTERS_PER_TOKEN < text.length;
}

/** Record types come from the log and could hold any text, so keep only those that look like identifiers. */
function pickSafeRecordTypeCounts(counts: Record<string, number>): [string, number][] {
  return Object.entries(counts)
    .filter(([type]) => /^[a-z][a-z_./-]{0,39}\d?$/i.test(type))
    .slice(0, MAX_UNKNOWN_RECORD_TYPES);
}

/** A script's last prompt, if the agent never answered it. Such a prompt belongs to no task. */
function findUnansweredScriptPrompt(events: SessionEvent[]): SessionEvent | undefined {
  const last = events.findLast(({ kind }) => kind === 'prompt' || kind === 'response');
  const isFromScript = last?.kind === 'prompt' && last.origin === 'generated' && !events.some(isHumanMessage);
  return isFromScript ? last : undefined;
}

/** For each sub-agent whose log is missing, the line of the main transcript where it started. */
function linesMissingSubAgentLogs(events: SessionEvent[]): number[] {
  let line = 1;
  const lines: number[] = [];
  for (const event of events) {
    if (event.log === null) line = event.line;
    if (event.kind === 'step' && event.lacksSubAgentLog) lines.push(line);
  }
  return lines;
}

/** The first time that the log gives, and the latest. Null if it has none. */
function findTimeRange({ events, overhead }: Session): { start: number; end: number } | null {
  let range: { start: number; end: number } | null = null;
  const add = (time: number | null): void => {
    if (time === null) return;
    range ??= { start: time, end: time };
    range.end = Math.max(range.end, time);
  };
  for (const event of events.length > 0 ? events : overhead) {
    if (event.kind !== 'idle') add(event.time);
    if ('endTime' in event) add(event.endTime);
  }
  return range;
}

/** A session's metrics, with all transcript text cut and redacted. */
export async function buildSessionMetrics(
  session: Session,
  analysed: AnalysedTurn[],
  assertions: AssertionResult[],
  provenance: MetricsProvenance,
  cache?: MetricsCache,
): Promise<SessionMetrics> {
  const { events } = session;
  const steps = stepsOf(events);
  const responses = [...responsesOf(events), ...session.overhead];
  const times = findTimeRange(session);
  const { start, end } = times ?? { start: Math.round(provenance.fileTime), end: Math.round(provenance.fileTime) };
  const project = inferProject(session.workingFolder, session.repository);
  const overhead = toBilledResponses(session.overhead);
  const { scorer } = provenance;
  const ids = session.hasOwnIds ? {} : { ids_from_content: true as const };
  const turns = buildTurnMetrics(session, analysed, provenance, start, cache);
  const key = sessionKeyOf(session);
  const earlierKeys = session.earlierKeys.filter((each) => each.key !== key);
  const unanswered = findUnansweredScriptPrompt(events);
  const missingLogs = linesMissingSubAgentLogs(events);
  const damaged = session.damagedLines.map(({ line, log }) => ({ line, ...(log !== null && { log }) }));
  const unknownTypes = pickSafeRecordTypeCounts(session.unknownRecords);
  const unrecorded = steps.filter((step) => step.lacksStatus).length;
  const withoutTasks: SessionMetrics = {
    schema_version: SCHEMA_VERSION,
    session_id: session.id,
    session_key: key,
    ...(earlierKeys.length > 0 && { earlier_keys: earlierKeys }),
    parent_session_id: session.parentId,
    agent: session.agent,
    agent_version: session.agentVersion,
    format: provenance.format,
    project: project?.name ?? null,
    project_path: project?.path ?? null,
    ...(project?.remote && { project_remote: project.remote }),
    source: provenance.source,
    started_at: new Date(start).toISOString(),
    ended_at: new Date(end).toISOString(),
    time_source: times ? 'log' : 'file',
    scorer,
    session_average_fitness: null,
    totals: {
      human_messages: events.filter(isHumanMessage).length,
      tool_calls: steps.length,
      failed_tool_calls: steps.filter((step) => step.status === 'failed').length,
      interruptions: countEvents(events, 'interruption'),
      rejections: countEvents(events, 'rejection'),
      records: session.records,
      malformed_lines: session.malformedLines,
      unknown_records: total(Object.values(session.unknownRecords)),
      ...(unknownTypes.length > 0 && { unknown_record_types: Object.fromEntries(unknownTypes) }),
      ...(unrecorded > 0 && { unrecorded_statuses: unrecorded }),
      missing_sub_agent_logs: missingLogs.length,
      tokens: totalBilledTokens([overhead, ...turns.map((turn) => turn.responses)]),
      output_is_lower_bound: responses.some(undercountsOutputTokens),
      ...(session.lacksSomeInput && { input_is_lower_bound: true }),
      cost_usd: round(totalOfKnown(responses.map((response) => response.costUsd)), 6),
    },
    ...(unanswered && { unanswered_line: unanswered.line }),
    ...(missingLogs.length > 0 && { missing_log_lines: missingLogs }),
    ...(damaged.length > 0 && { damaged_lines: damaged }),
    ...(assertions.length > 0 && { assertions }),
    loaded: listLoadedGuidance(
      session.guidance,
      concatMap(analysed, ({ judged }) => judged.turn.steps),
    ),
    ...(session.limits.length > 0 && { limits: session.limits.map((reading) => toUsageLimit(reading, end)) }),
    ...ids,
    turns: [],
    task_metrics: [],
    overhead_responses: overhead,
  };
  const safe = await withRedactedExcerpts(withoutTasks, turns, cache);
  return { ...safe.metrics, ...buildTurnAndTaskFields(safe.turns, safe.metrics, cache) };
}
