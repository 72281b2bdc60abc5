import type { TurnWithWork } from '../metrics/derive-tasks.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { loadTurnsWithWork, withTurns } from '../metrics/stored-turns.ts';
import { scoreTranscript } from '../scan/score-transcript.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { findSurvivingTranscripts } from './rescore-stored.ts';

function withTextOf(turn: TurnWithWork, read: TurnWithWork | undefined): TurnWithWork {
  // An empty prompt was forgotten or left out on purpose.
  if (!read || (turn.text === '' && turn.origin !== null)) return turn;
  const hasSameSteps = read.tool_calls === turn.tool_calls;
  return {
    ...turn,
    full_text: read.full_text,
    replies: read.replies,
    execution_trace: turn.execution_trace.map((step, at) => {
      const error = hasSameSteps ? read.execution_trace[at]?.error : undefined;
      return error === undefined ? step : { ...step, error };
    }),
  };
}

/**
 * Adds what only the transcript has, such as the agent's words between its steps. The scores stay as they are. If the
 * transcript is gone or cannot be read, so does the text.
 */
export async function withTranscriptText(session: SessionMetrics, workspace: Workspace): Promise<SessionMetrics> {
  const [transcript] = session.turns ? findSurvivingTranscripts([session]) : [];
  if (!transcript) return session;
  const lookup = workspace.engines.createLookup('own');
  const read = await scoreTranscript({ ...transcript, keepsAllText: true }, lookup).catch(() => null);
  if (read?.session_key !== session.session_key) return session;
  const byId = new Map(loadTurnsWithWork(workspace.store.withoutForgotten(read)).map((turn) => [turn.id, turn]));
  return withTurns(
    session,
    loadTurnsWithWork(session).map((turn) => withTextOf(turn, byId.get(turn.id))),
  );
}
