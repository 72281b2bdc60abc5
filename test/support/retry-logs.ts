import type { SessionMetrics, TaskMetrics } from '../../src/metrics/schema.ts';
import { ClaudeLog } from './claude-log.ts';

/** Adds a `retry_loop` finding whose subject is `make TARGET`. */
export function retry(log: ClaudeLog, target: string): ClaudeLog {
  for (let tries = 0; tries < 3; tries++) log.bash(`make ${target}`, 'Error 2', { failed: true });
  return log;
}

/** Three tasks with four retry loops and a corrected command. The first task has two turns. */
export function retryLog(): ClaudeLog {
  const log = new ClaudeLog('retries');
  retry(log.user('Add a page that lists the open orders'), 'orders').say('The page is there.');
  retry(log.user('No, that is wrong, the list is still empty'), 'list').say('It is filled now.');
  retry(log.user('Next, write a script that exports all customers to CSV'), 'customers');
  log.bash('python export.py', 'bash: python: command not found', { failed: true }).bash('python3 export.py', 'ok');
  log.say('The script is there.');
  return retry(log.user('Now a new task: add a dark theme to the settings screen'), 'theme').say('The theme is there.');
}

function joinTasks(first: TaskMetrics, second: TaskMetrics): TaskMetrics {
  const [a, b] = [first.lesson_facts, second.lesson_facts];
  return {
    ...first,
    antipatterns_detected: [...new Set([...first.antipatterns_detected, ...second.antipatterns_detected])],
    findings: [...first.findings, ...second.findings],
    user_signals: [...first.user_signals, ...second.user_signals],
    execution_trace: [...first.execution_trace, ...second.execution_trace],
    responses: [...first.responses, ...second.responses],
    lesson_facts: {
      ...a,
      messages: [...a.messages, ...b.messages],
      corrected_commands: [...a.corrected_commands, ...b.corrected_commands],
    },
  };
}

export function asOneTask(session: SessionMetrics): SessionMetrics {
  return { ...session, task_metrics: [session.task_metrics.reduce(joinTasks)] };
}
