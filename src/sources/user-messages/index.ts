import { type Prompt, type SessionEvent, toIdleMarker } from '../../session/session.ts';
import { identifyAuthor } from './author.ts';
import { withoutResentMessages } from './sent-again.ts';

/** `isFirst` is true until the log has a request or a response. */
function attributePrompt(prompt: Prompt, isFirst: boolean): SessionEvent[] {
  const { author, text } = identifyAuthor(prompt.text);
  if (author === 'person') return [{ ...prompt, text }];
  if (author === 'goal') return [{ ...prompt, text, origin: prompt.origin === 'generated' ? 'generated' : 'command' }];
  // The agent was working at the time, so there was no wait to mark.
  if (prompt.origin === 'aside') return [];
  if (author === 'schedule') return [{ ...prompt, text, origin: 'scheduled' }];
  const isRequest = author === 'attachment' || (author === 'program' && isFirst);
  return [isRequest ? { ...prompt, text, origin: 'generated' } : toIdleMarker(prompt)];
}

/**
 * Leaves as a person's messages only what a person wrote, each once. Every format's events pass through here last, when
 * their ids are fixed, so that a new rule changes no id.
 */
export function withAttributedMessages(events: SessionEvent[]): SessionEvent[] {
  let isFirst = true;
  const attributed: SessionEvent[] = [];
  for (const event of events) {
    for (const each of event.kind === 'prompt' ? attributePrompt(event, isFirst) : [event]) {
      isFirst &&= each.kind !== 'prompt' && each.kind !== 'response';
      attributed.push(each);
    }
  }
  return withoutResentMessages(attributed);
}
