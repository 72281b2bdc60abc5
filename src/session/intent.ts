import type { Prompt, Session } from './session.ts';

/** Gives a request to work that the log shows without one. A log's own prompt always stands. */
export function withIntent(session: Session, text: string | undefined): Session {
  const first = session.events.find((event) => event.kind === 'prompt' || event.kind === 'response');
  if (!text || first?.kind !== 'response') return session;
  // The first response's id is what names a task with no prompt, so the task stays the same one.
  const { id, line, time, log } = first;
  const prompt: Prompt = { kind: 'prompt', line, time, thread: null, log, id, origin: 'generated', text };
  return { ...session, events: [prompt, ...session.events] };
}
