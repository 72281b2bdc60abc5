import { idsAmong } from '../analysis/rows.ts';
import { matchesId } from '../base/digest.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { collectSessions } from './collect.ts';
import type { CollectOptions } from './found.ts';
import type { ReportOptions } from './report.ts';
import { withWorkspace } from './workspace.ts';

export interface Lookup {
  /** Of the rows of all the sessions that the reference fits. */
  ids: string[];
  /** Null unless it fits just one. */
  session: SessionMetrics | null;
  target: number;
}

/** A row's id starts with its session's key, so the rest of a large store need not be loaded. */
function shortcutTo(reference: string, { scan = true }: ReportOptions): CollectOptions {
  const [key] = /^[0-9a-f]{16}(?=$|-)/.exec(reference) ?? [];
  const only: CollectOptions['only'] = (outlines) =>
    outlines.some((each) => each.key === key) ? outlines.filter((each) => each.key === key) : outlines;
  return key ? { scan, only } : {};
}

/** Among the sessions that a report would cover. Unlike on the command line, the reference is never taken for a path. */
export function sessionById(reference: string, options: ReportOptions): Promise<Lookup> {
  return withWorkspace(options, 'read', async (workspace) => {
    const { sessions, whole } = await collectSessions(
      options.paths ?? [],
      { ...options, ...shortcutTo(reference, options) },
      workspace,
    );
    const idOf = idsAmong(sessions);
    const namesOf = (session: SessionSummary): string[] => [idOf(session), session.session_id];
    const exact = sessions.filter((session) => namesOf(session).includes(reference));
    const fitting =
      exact.length > 0 ? exact : sessions.filter((session) => namesOf(session).some((id) => matchesId(id, reference)));
    const [only, other] = fitting;
    return { ids: fitting.map(idOf), session: only && !other ? whole(only) : null, target: workspace.settings.target };
  });
}
