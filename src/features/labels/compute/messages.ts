import { distinctSessions, type TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { clamp, round } from '../../../base/numbers.ts';
import { startsTask } from '../../../metrics/derive-tasks.ts';
import type { SignalMetrics, TurnBoundary } from '../../../metrics/schema.ts';
import { type BoundaryLabel, isPushback, type LabelSource, type Role, type Signal } from '../../../signals/signal.ts';
import { UNCERTAINTY_THRESHOLD, verdictUncertainty } from '../../../signals/uncertainty.ts';

/** A message that affects a task's score, with its location. */
export interface ClassifiedMessage
  extends Pick<SignalMetrics, 'id' | 'text' | 'signal' | 'confidence' | 'probabilities' | 'line'> {
  doubt: number;
  labelled_by: LabelSource | null;
  /** The role and the boundary are null in a session that was stored without turns. */
  role: Role | null;
  boundary: BoundaryLabel | null;
  boundary_is_labelled: boolean;
  previous_reply: string;
  session_id: string;
  session_key: string;
  project: string | null;
  source: string;
  task: number;
  task_started_at: string;
}

export interface MessageFilters {
  signal?: Signal | 'pushback';
  /** Only doubtful messages, the most doubtful first. */
  doubtful?: boolean;
  /** Only messages whose signal or boundary came from a label. */
  labelled?: boolean;
}

function describeBoundary(
  turn: TurnBoundary | undefined,
): Pick<ClassifiedMessage, 'boundary' | 'boundary_is_labelled'> {
  if (!turn) return { boundary: null, boundary_is_labelled: false };
  return {
    boundary: startsTask(turn) ? 'opens' : 'continues',
    boundary_is_labelled: turn.boundary_label !== undefined,
  };
}

/** Returns deduplicated messages, newest first. `entries` must be oldest first. */
export function listTaskMessages(entries: TaskInSession[]): ClassifiedMessage[] {
  const turns = new Map(
    distinctSessions(entries).flatMap((session) =>
      (session.boundaries ?? session.turns ?? []).map((turn) => [turn.id, turn]),
    ),
  );
  const messages = entries.flatMap(({ task, session, number }) =>
    task.user_signals.map(
      (message): ClassifiedMessage => ({
        id: message.id,
        text: message.text,
        signal: message.signal,
        confidence: message.confidence,
        doubt: round(clamp(verdictUncertainty(message))),
        labelled_by: message.labelled_by ?? null,
        role: message.role ?? null,
        ...describeBoundary(turns.get(message.id)),
        probabilities: message.probabilities,
        previous_reply: message.previous_reply ?? '',
        session_id: session.session_id,
        session_key: session.session_key,
        project: session.project,
        source: session.source,
        line: message.line,
        task: number,
        task_started_at: task.started_at,
      }),
    ),
  );
  return [...new Map(messages.map((message) => [message.id, message])).values()].reverse();
}

export function filterMessages(
  messages: ClassifiedMessage[],
  { signal, doubtful, labelled }: MessageFilters,
): ClassifiedMessage[] {
  const matching = messages.filter(
    (message) =>
      (!signal || (signal === 'pushback' ? isPushback(message.signal) : message.signal === signal)) &&
      (!labelled || message.labelled_by !== null || message.boundary_is_labelled),
  );
  return doubtful
    ? matching.filter(({ doubt }) => doubt >= UNCERTAINTY_THRESHOLD).sort((a, b) => b.doubt - a.doubt)
    : matching;
}
