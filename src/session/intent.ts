import { isHumanMessage, type Prompt, type Session, type SessionEvent, toIdleMarker } from './session.ts';

/** Adds `text` as the opening prompt if the log starts without one. It never replaces a logged prompt. */
export function withFallbackIntent(session: Session, text: string | undefined): Session {
  const first = session.events.find((event) => event.kind === 'prompt' || event.kind === 'response');
  if (!text || first?.kind !== 'response') return session;
  // A task with no prompt takes its id from the first response, so reusing that id keeps the task's id stable.
  const { id, line, time, log } = first;
  const prompt: Prompt = { kind: 'prompt', line, time, thread: null, log, id, origin: 'generated', text };
  return { ...session, events: [prompt, ...session.events] };
}

/** For a benchmark run, where the harness wrote the first prompt and every later message. */
export function withoutHumanMessages(session: Session): Session {
  const request = session.events.find((event) => event.kind === 'prompt');
  const events = session.events.map((event): SessionEvent => {
    if (!isHumanMessage(event)) return event;
    return event === request ? { ...event, origin: 'generated' } : toIdleMarker(event);
  });
  return { ...session, events };
}
