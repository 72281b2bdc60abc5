import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { total } from '../../../base/numbers.ts';
import { startBackgroundScan, startJobs } from '../../../scan/start-jobs.ts';
import { isWithin, normaliseFolder } from '../../../session/project.ts';
import { claudeFolder } from '../../../sources/claude-code/layout.ts';
import type { Nudge } from '../compute/nudges.ts';
import { type HookContext, requireField, sizeOfTranscript } from './context.ts';
import { cachedPatterns } from './pattern-list.ts';

/** More than this cannot be scored in the time that a hook has, so waiting would only hold Claude Code up. */
const MAX_BYTES_TO_WAIT_FOR = 8 << 20;

const SCAN_INTERVAL_MS = 3_600_000;

export interface HookReply {
  /** Shown to the person, who should know what their agent was told. */
  systemMessage: string;
  hookSpecificOutput: { hookEventName: string; additionalContext: string };
}

function recordSessionEnd({ payload, folder, env }: HookContext): void {
  const path = requireField(payload.transcript, 'transcript_path');
  // A session that is left before its first prompt has no transcript.
  if (!existsSync(path) && isWithin(normaliseFolder(path), claudeFolder(env))) return;
  sizeOfTranscript(path);
  folder.endedSession(path).write({ path, cwd: payload.cwd });
}

/** Scores the sessions that have ended, be it just now or under a hook that was killed, and then any others. */
async function startPendingJobs(context: HookContext, event: string, nudges: boolean): Promise<void> {
  const { folder, payload, env } = context;
  const sizes = folder.endedSessions().map(({ path }) => statSync(path, { throwIfNoEntry: false })?.size ?? 0);
  const scoresEnded = sizes.length > 0;
  const listsPatterns = nudges && (scoresEnded || cachedPatterns(context) === null);
  const jobs = { during: event, cwd: payload.cwd, scoresEnded, listsPatterns };
  if (scoresEnded || listsPatterns) await startJobs(jobs, scoresEnded && total(sizes) <= MAX_BYTES_TO_WAIT_FOR, env);
  const { at = 0 } = folder.backgroundScan().read();
  if (Math.abs(Date.now() - at) >= SCAN_INTERVAL_MS && existsSync(join(claudeFolder(env), 'projects')))
    await startBackgroundScan(env);
}

async function nudgesFor(context: HookContext, event: string): Promise<Nudge[]> {
  switch (event) {
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return (await import('./trace-nudges.ts')).nudgesAfterCall(context);
    case 'Stop':
      return (await import('./trace-nudges.ts')).nudgesAfterReply(context);
    case 'UserPromptSubmit':
      return (await import('./prompt-nudges.ts')).nudgesAfterPrompt(context);
    default:
      return [];
  }
}

/** Null where there is nothing to say, which is nearly always. */
export async function answerHook(context: HookContext, nudges: boolean): Promise<HookReply | null> {
  const { payload, folder } = context;
  const event = requireField(payload.event, 'hook_event_name');
  if (event === 'SessionEnd') recordSessionEnd(context);
  if (event === 'SessionEnd' || event === 'SessionStart') await startPendingJobs(context, event, nudges);
  if (!nudges) return null;

  const session = requireField(payload.session, 'session_id');
  // The mark is made before the note is given, so that a store that cannot remember gives none.
  const nudge = (await nudgesFor(context, event)).find(({ about }) =>
    folder.isFirstTime(session, `${payload.subAgent} ${about}`),
  );
  if (!nudge) return null;
  const note = `obs: ${nudge.note}`;
  folder.logNudge(session, note);
  return { systemMessage: note, hookSpecificOutput: { hookEventName: event, additionalContext: note } };
}
