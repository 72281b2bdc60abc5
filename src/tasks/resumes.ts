import type { ModelResponse, SessionEvent, TokenUsage } from '../session/session.ts';
import { promptTokenCount } from './tokens.ts';

/** The shortest time for which Anthropic and OpenAI keep a prompt cached. */
export const CACHE_EXPIRY_SECONDS = 300;

export interface ResumeAfterPause {
  line: number;
  pause_seconds: number;
  /** Tokens that were cached before the pause and had to be sent again after it. */
  tokens: number;
  /** The id of the response that followed the pause. */
  response: string;
}

function tokensLostFromCache(before: TokenUsage, after: TokenUsage): number {
  return Math.max(0, Math.min(before.cacheRead + before.cacheWrite, promptTokenCount(after)) - after.cacheRead);
}

/** The main thread's responses that follow a pause. Waiting for a sub-agent does not count as a pause. */
export function findResumesAfterPause(events: SessionEvent[]): Map<ModelResponse, ResumeAfterPause> {
  const resumes = new Map<ModelResponse, ResumeAfterPause>();
  let previous: TokenUsage | null = null;
  let lastTime: number | null = null;
  for (const event of events) {
    // Compaction replaces the prompt, so a cache miss after it is not caused by a pause.
    if (event.kind === 'compaction' && event.thread === null) previous = null;
    if (event.kind !== 'response') continue;
    const pause = event.time === null || lastTime === null ? 0 : (event.time - lastTime) / 1000;
    lastTime = event.endTime ?? event.time;
    if (event.thread !== null || event.usage === null) continue;
    if (previous && pause >= CACHE_EXPIRY_SECONDS) {
      const tokens = tokensLostFromCache(previous, event.usage);
      resumes.set(event, { line: event.line, pause_seconds: Math.round(pause), tokens, response: event.id });
    }
    previous = event.usage;
  }
  return resumes;
}
