import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { total } from '../../../base/numbers.ts';
import { startBackgroundJobs, startBackgroundScan } from '../../../scan/start-jobs.ts';
import { isWithin, normaliseFolder } from '../../../session/project.ts';
import { claudeConfigFolders } from '../../../sources/claude-code/layout.ts';
import type { Nudge } from '../compute/nudges.ts';
import { type HookContext, requireField, sizeOfTranscript } from './context.ts';
import { readCachedPatterns } from './pattern-list.ts';

/** Larger transcripts cannot be scored within a hook's time limit, so waiting would only delay Claude Code. */
const MAX_BYTES_TO_WAIT_FOR = 8 << 20;

const SCAN_INTERVAL_MS = 3_600_000;

export interface HookReply {
  /** Shown to the user, so that they know what their agent was told. */
  systemMessage: string;
  hookSpecificOutput: { hookEventName: string; additionalContext: string };
}

function queueEndedSession({ payload, folder, env }: HookContext): void {
  const path = requireField(payload.transcript, 'transcript_path');
  // A session closed before its first prompt has no transcript.
  if (!existsSync(path) && claudeConfigFolders(env).some((each) => isWithin(normaliseFolder(path), each))) return;
  sizeOfTranscript(path);
  folder.endedSessionFile(path).write({ path, cwd: payload.cwd });
}

/** Scores ended sessions, including those left by a killed hook, then starts a background scan if one is due. */
async function startPendingJobs(context: HookContext, event: string, nudges: boolean): Promise<void> {
  const { folder, payload, env } = context;
  const sizes = folder.endedSessions().map(({ path }) => statSync(path, { throwIfNoEntry: false })?.size ?? 0);
  const scoreEndedSessions = sizes.length > 0;
  const refreshPatterns = nudges && (scoreEndedSessions || readCachedPatterns(context) === null);
  const jobs = { during: event, cwd: payload.cwd, scoreEndedSessions, refreshPatterns };
  if (scoreEndedSessions || refreshPatterns)
    await startBackgroundJobs(jobs, scoreEndedSessions && total(sizes) <= MAX_BYTES_TO_WAIT_FOR, env);
  const { at = 0 } = folder.backgroundScanFile().read();
  if (
    Math.abs(Date.now() - at) >= SCAN_INTERVAL_MS &&
    claudeConfigFolders(env).some((each) => existsSync(join(each, 'projects')))
  )
    await startBackgroundScan(env);
}

async function findNudgesForEvent(context: HookContext, event: string): Promise<Nudge[]> {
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

/** Handles one hook call from Claude Code. Returns null if there is no nudge, which is the usual case. */
export async function answerHook(context: HookContext, nudges: boolean): Promise<HookReply | null> {
  const { payload, folder } = context;
  const event = requireField(payload.event, 'hook_event_name');
  if (event === 'SessionEnd') queueEndedSession(context);
  if (event === 'SessionEnd' || event === 'SessionStart') await startPendingJobs(context, event, nudges);
  if (!nudges) return null;

  const session = requireField(payload.session, 'session_id');
  // Record the nudge before sending it, so that an unwritable store gives no nudges instead of repeated ones.
  const nudge = (await findNudgesForEvent(context, event)).find(({ about }) =>
    folder.claimOnce(session, `${payload.subAgent} ${about}`),
  );
  if (!nudge) return null;
  const note = `obs: ${nudge.note}`;
  folder.logNudge(session, note);
  return { systemMessage: note, hookSpecificOutput: { hookEventName: event, additionalContext: note } };
}
