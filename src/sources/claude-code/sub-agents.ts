import { groupBy } from '../../base/group.ts';
import { type ModelResponse, responsesOf, type SessionEvent, stepsOf } from '../../session/session.ts';
import { lastEventBefore, markMissingSubAgentLogs } from '../sub-agents.ts';
import type { SharedThreadState } from './shared-state.ts';
import type { ThreadReader } from './thread.ts';

/** Claude Code's internal helper agents and `/btw` questions are billed, but do not work on any task. */
export function isHousekeepingAgent(agentId: string, thread: ThreadReader): boolean {
  return /^a(?:compact|prompt_suggestion|side_question)/.test(agentId) || thread.brief?.text === 'Warmup';
}

function findSpawningEvent(
  agentId: string,
  thread: ThreadReader,
  main: SessionEvent[],
  shared: SharedThreadState,
): SessionEvent | undefined {
  const callId = shared.callOfAgent.get(agentId) ?? shared.callsOfPrompt.get(thread.brief?.text ?? '')?.shift();
  const named = shared.steps.get(callId ?? '');
  if (named && named.thread !== agentId) return named;
  return lastEventBefore(main, thread.events()[0]?.time ?? null);
}

/** Puts each sub-agent's events after the step that started it. */
export function joinSubAgents(
  main: SessionEvent[],
  agents: Map<string, ThreadReader>,
  shared: SharedThreadState,
): { events: SessionEvent[]; overhead: ModelResponse[] } {
  const working = [...agents].filter(([agentId, thread]) => !isHousekeepingAgent(agentId, thread));
  const started = groupBy(working, ([agentId, thread]) => findSpawningEvent(agentId, thread, main, shared));
  const events: SessionEvent[] = [];
  const addWithChildren = (event: SessionEvent): void => {
    events.push(event);
    for (const [, thread] of started.get(event) ?? []) thread.events().forEach(addWithChildren);
  };
  main.forEach(addWithChildren);
  markMissingSubAgentLogs(stepsOf(events), (step) => started.has(step));
  const placed = new Set(responsesOf(events));
  return { events, overhead: shared.responses.all.filter((response) => !placed.has(response)) };
}

/** A sub-agent log read without its parent becomes the main thread, and its brief becomes the intent. */
export function promoteToMainThread(thread: ThreadReader): SessionEvent[] {
  const events = thread.events();
  if (thread.brief) {
    const { location, id, text } = thread.brief;
    events.unshift({ kind: 'prompt', ...location, id, origin: 'generated', text });
  }
  for (const event of events) event.thread = null;
  return events;
}
