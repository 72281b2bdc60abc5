import { withFields } from '../base/with-fields.ts';
import { buildTurnAndTaskFields, type TurnWithWork } from './derive-tasks.ts';
import type { SessionMetrics, SessionSummary, TurnMetrics } from './schema.ts';
import { withTestResults } from './test-results.ts';

const NO_LESSON_FACTS: TurnMetrics['lesson_facts'] = { messages: [], corrected_commands: [], programs: [] };

/** Gives each turn its steps and responses, which are stored only in the tasks. A summary's turns get no steps. */
export function loadTurnsWithWork({ turns = [], task_metrics }: SessionSummary | SessionMetrics): TurnWithWork[] {
  const steps = task_metrics.flatMap((task) => ('execution_trace' in task ? task.execution_trace : []));
  const responses = task_metrics.flatMap((task) => [...task.responses]);
  let [stepAt, responseAt] = [0, 0];
  return turns.map((turn) => {
    stepAt += turn.tool_calls;
    responseAt += turn.response_count;
    return {
      ...turn,
      lesson_facts: 'lesson_facts' in turn ? (turn as TurnMetrics).lesson_facts : NO_LESSON_FACTS,
      execution_trace: steps.slice(stepAt - turn.tool_calls, stepAt),
      responses: responses.slice(responseAt - turn.response_count, responseAt),
    };
  });
}

/** The session with these turns, and the tasks that follow from them. */
export function withTurns<Session extends SessionSummary>(session: Session, turns: TurnWithWork[]): Session {
  return withTestResults(withFields(session, buildTurnAndTaskFields(turns, session)), session.test_results);
}
