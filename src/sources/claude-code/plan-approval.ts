import type { SessionEvent } from '../../session/session.ts';

/**
 * Approving a plan with a fresh context is logged as a rejection with no feedback, and the work continues in a new
 * session. So a rejected plan counts as a rejection only if the user said something afterwards.
 */
export function withoutPlanHandOffs(events: SessionEvent[]): SessionEvent[] {
  const relevant = events.filter((event) => event.kind !== 'idle' && event.kind !== 'compaction');
  const handOffs = new Set<SessionEvent>();
  for (const [index, step] of relevant.entries()) {
    if (step.kind !== 'step' || step.tool !== 'ExitPlanMode' || step.status !== 'rejected') continue;
    const [marker, next] = relevant.slice(index + 1, index + 3);
    const handedOff = next === undefined || (next.kind === 'prompt' && next.origin === 'generated');
    if (!handedOff || (marker?.kind !== 'interruption' && marker?.kind !== 'rejection')) continue;
    step.status = 'unknown';
    step.isHandOff = true;
    handOffs.add(marker);
  }
  return events.filter((event) => !handOffs.has(event));
}
