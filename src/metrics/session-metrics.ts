import type { AssertionResult } from '../assertions/assertion.ts';
import { knownValues, round, total, totalOfKnown } from '../base/numbers.ts';
import { meanFitness } from '../scoring/score-task.ts';
import { projectOf } from '../session/project.ts';
import {
  isHumanMessage,
  type Response,
  responsesOf,
  type Session,
  type SessionEvent,
  sessionKeyOf,
  stepsOf,
} from '../session/session.ts';
import { categoryOf } from '../tasks/category.ts';
import { resumesIn } from '../tasks/resumes.ts';
import { selfCorrectionsIn } from '../tasks/self-correction.ts';
import type { Task } from '../tasks/task.ts';
import { billedResponses, billedTotal } from './billing.ts';
import { loadedGuidance, usageLimitOf } from './guidance-and-limits.ts';
import { lessonFactsOf } from './lesson-facts.ts';
import { SCHEMA_VERSION, type Scorer, type SessionMetrics, type TaskMetrics } from './schema.ts';
import { type AnalysedTask, countEvents, taskMetricsOf } from './task-metrics.ts';
import { unparsedCommandsOf } from './unparsed-commands.ts';

export interface Provenance {
  source: string;
  format: string;
  /** When the file was last written. Used only if the log has no times. */
  fileTime: number;
  scorer: Scorer;
}

/** No tokenizer fits this many characters in a token, so a lower token count was logged before the output finished. */
const MAX_CHARACTERS_PER_TOKEN = 20;
const MAX_UNKNOWN_TYPES = 20;

function undercountsOutput({ outputIsFinal, usage, text }: Response): boolean {
  return !outputIsFinal && usage !== null && usage.output * MAX_CHARACTERS_PER_TOKEN < text.length;
}

/** Record types come from the log and could hold any text, so keep only those that look like identifiers. */
function safeTypeCounts(counts: Record<string, number>): [string, number][] {
  return Object.entries(counts)
    .filter(([type]) => /^[a-z][a-z_./-]{0,39}\d?$/i.test(type))
    .slice(0, MAX_UNKNOWN_TYPES);
}

/** A script's last prompt, if the agent never answered it. Such a prompt belongs to no task. */
function unansweredPrompt(events: SessionEvent[]): SessionEvent | undefined {
  const last = events.findLast(({ kind }) => kind === 'prompt' || kind === 'response');
  const isFromScript = last?.kind === 'prompt' && last.origin === 'generated' && !events.some(isHumanMessage);
  return isFromScript ? last : undefined;
}

/** For each sub-agent whose log is missing, the line of the main transcript where it started. */
function missingLogLines(events: SessionEvent[]): number[] {
  let line = 1;
  return events.flatMap((event) => {
    if (event.log === null) line = event.line;
    return event.kind === 'step' && event.lacksSubAgentLog ? line : [];
  });
}

function workOf(task: Task): TaskMetrics['work'] {
  return {
    category: categoryOf(task),
    files_changed: new Set(task.steps.flatMap(({ changes }) => changes.map(({ path }) => path))).size,
    self_corrections: selfCorrectionsIn(task).map(({ after, wasAsked }) => ({ after_line: after, asked: wasAsked })),
  };
}

export function sessionMetricsOf(
  session: Session,
  tasks: AnalysedTask[],
  assertions: AssertionResult[],
  provenance: Provenance,
): SessionMetrics {
  const { events } = session;
  const steps = stepsOf(events);
  const responses = [...responsesOf(events), ...session.overhead];
  const activity = events.length > 0 ? events.filter((event) => event.kind !== 'idle') : session.overhead;
  const times = knownValues(activity.flatMap((event) => [event.time, 'endTime' in event ? event.endTime : null]));
  const start = times[0] ?? Math.round(provenance.fileTime);
  const end = times.reduce((latest, time) => Math.max(latest, time), start);
  const project = projectOf(session.workingFolder, session.repository);
  const overhead = billedResponses(session.overhead);
  const resumes = resumesIn(events);
  const taskMetrics = tasks.map((analysed, at) => ({
    ...taskMetricsOf(analysed, provenance.scorer, start, resumes),
    ...unparsedCommandsOf(analysed.task, provenance.scorer),
    lesson_facts: lessonFactsOf(analysed.task, tasks[at + 1]?.task.intent ?? null),
    work: workOf(analysed.task),
  }));
  const unanswered = unansweredPrompt(events);
  const missingLogs = missingLogLines(events);
  const damaged = session.damagedLines.map(({ line, log }) => ({ line, ...(log !== null && { log }) }));
  const unknownTypes = safeTypeCounts(session.unknownRecords);
  const unrecorded = steps.filter((step) => step.lacksStatus).length;
  return {
    schema_version: SCHEMA_VERSION,
    session_id: session.id,
    session_key: sessionKeyOf(session),
    parent_session_id: session.parentId,
    agent: session.agent,
    agent_version: session.agentVersion,
    format: provenance.format,
    project: project?.name ?? null,
    project_path: project?.path ?? null,
    source: provenance.source,
    started_at: new Date(start).toISOString(),
    ended_at: new Date(end).toISOString(),
    time_source: times.length > 0 ? 'log' : 'file',
    scorer: provenance.scorer,
    session_average_fitness: meanFitness(taskMetrics),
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
      missing_sub_agent_logs: steps.filter((step) => step.lacksSubAgentLog).length,
      tokens: billedTotal([overhead, ...taskMetrics.map((task) => task.responses)]),
      output_is_lower_bound: responses.some(undercountsOutput),
      cost_usd: round(totalOfKnown(responses.map((response) => response.costUsd)), 6),
    },
    ...(unanswered && { unanswered_line: unanswered.line }),
    ...(missingLogs.length > 0 && { missing_log_lines: missingLogs }),
    ...(damaged.length > 0 && { damaged_lines: damaged }),
    ...(assertions.length > 0 && { assertions }),
    loaded: loadedGuidance(
      session.guidance,
      tasks.flatMap(({ task }) => task.steps),
    ),
    ...(session.limits.length > 0 && { limits: session.limits.map((reading) => usageLimitOf(reading, end)) }),
    task_metrics: taskMetrics,
    overhead_responses: overhead,
  };
}
