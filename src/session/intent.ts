import type { Prompt, Session, SessionEvent } from './session.ts';

/** Gives a request to work that the log shows without one. A log's own prompt always stands. */
export function withIntent(session: Session, text: string | undefined): Session {
  const first = session.events.find((event) => event.kind === 'prompt' || event.kind === 'response');
  if (!text || first?.kind !== 'response') return session;
  // The first response's id is what names a task with no prompt, so the task stays the same one.
  const { id, line, time, log } = first;
  const prompt: Prompt = { kind: 'prompt', line, time, thread: null, log, id, origin: 'generated', text };
  return { ...session, events: [prompt, ...session.events] };
}

/** In a benchmark's run, the harness wrote the request and every later message. */
export function withoutHumanMessages(session: Session): Session {
  const request = session.events.find((event) => event.kind === 'prompt');
  const events = session.events.map((event): SessionEvent => {
    if (event.kind !== 'prompt' || event.origin === 'generated') return event;
    const { line, time, thread, log } = event;
    return event === request ? { ...event, origin: 'generated' } : { kind: 'idle', line, time, thread, log };
  });
  return { ...session, events };
}
