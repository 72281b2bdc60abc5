import { distinctSessions } from '../analysis/distinct-tasks.ts';
import { type AgentLimit, latestLimitsByAgent } from '../analysis/plan-limits.ts';
import type { Selection } from '../analysis/selection.ts';
import { isInWindow } from '../analysis/window.ts';
import { groupBy } from '../base/group.ts';
import { toUsageLimit } from '../metrics/guidance-and-limits.ts';
import type { UsageLimit } from '../metrics/schema.ts';
import { HookFolder } from '../store/hook-folder.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Reading every session's details would be slow, and only the latest readings are shown. */
const MAX_SESSIONS_PER_AGENT = 20;

/** Claude Code gives its limits to the status line, and leaves them out of its saved transcripts. */
export function readLimitsFromHooks({ store }: Workspace): UsageLimit[] {
  const { readings = [] } = new HookFolder(store.folder).rateLimitsFile().read();
  return readings.map((reading) => toUsageLimit(reading, 0));
}

/** The window's latest reading of each limit. The status line's are those of this machine, so paths leave them out. */
export function findPlanLimits(
  { current, window }: Selection,
  paths: string[] | undefined,
  workspace: Workspace,
): AgentLimit[] {
  const readings = [...groupBy(distinctSessions(current), ({ agent }) => agent)].flatMap(([agent, sessions]) =>
    [
      ...sessions.slice(-MAX_SESSIONS_PER_AGENT).flatMap(({ limits = [] }) => limits),
      ...(agent === 'claude-code' && !paths?.length ? readLimitsFromHooks(workspace) : []),
    ].map((limit) => ({ agent, ...limit })),
  );
  return latestLimitsByAgent(
    readings.filter(({ at }) => isInWindow(Date.parse(at), window)),
    window.end,
  );
}
