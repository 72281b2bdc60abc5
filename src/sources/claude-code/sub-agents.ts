import { groupBy } from '../../base/group.ts';
import { type Response, responsesOf, type SessionEvent, stepsOf } from '../../session/session.ts';
import { lastEventBefore, markMissingLogs } from '../sub-agents.ts';
import type { SharedState } from './shared-state.ts';
import type { Thread } from './thread.ts';

/** Claude Code's internal helper agents are billed, but do not work on any task. */
export function isHousekeeping(agentId: string, thread: Thread): boolean {
  return /^a(?:compact|prompt_suggestion)/.test(agentId) || thread.brief?.text === 'Warmup';
}

function starterOf(
  agentId: string,
  thread: Thread,
  main: SessionEvent[],
  shared: SharedState,
): SessionEvent | undefined {
  const callId = shared.callOfAgent.get(agentId) ?? shared.callsOfPrompt.get(thread.brief?.text ?? '')?.shift();
  const named = shared.steps.get(callId ?? '');
  if (named && named.thread !== agentId) return named;
  return lastEventBefore(main, thread.events()[0]?.time ?? null);
}

/** Puts each sub-agent's events after the step that started it. */
export function joinSubAgents(
  main: SessionEvent[],
  agents: Map<string, Thread>,
  shared: SharedState,
): { events: SessionEvent[]; overhead: Response[] } {
  const working = [...agents].filter(([agentId, thread]) => !isHousekeeping(agentId, thread));
  const started = groupBy(working, ([agentId, thread]) => starterOf(agentId, thread, main, shared));
  const withChildren = (event: SessionEvent): SessionEvent[] => [
    event,
    ...(started.get(event) ?? []).flatMap(([, thread]) => thread.events().flatMap(withChildren)),
  ];
  const events = main.flatMap(withChildren);
  markMissingLogs(stepsOf(events), (step) => started.has(step));
  const placed = new Set(responsesOf(events));
  return { events, overhead: [...shared.responses.values()].filter((response) => !placed.has(response)) };
}

/** A sub-agent log read without its parent becomes the main thread, and its brief becomes the intent. */
export function promoteToMain(thread: Thread): SessionEvent[] {
  const events = thread.events();
  if (thread.brief) {
    const { location, id, text } = thread.brief;
    events.unshift({ kind: 'prompt', ...location, id, origin: 'generated', text });
  }
  for (const event of events) event.thread = null;
  return events;
}
