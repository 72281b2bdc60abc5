import { isInWindow } from '../../analysis/window.ts';
import { digest } from '../../base/digest.ts';
import { CHARACTERS_PER_TOKEN } from '../../base/excerpt.ts';
import { round, total, totalOfKnown } from '../../base/numbers.ts';
import type { GradeNote } from '../../metrics/session-notes.ts';
import { type ReportSelection, withSelection } from '../../query/report.ts';
import { HookFolder } from '../../store/hook-folder.ts';
import { estimateSelfCorrectionEffects, type SelfCorrectionEffect } from './compute/watchdog.ts';
import { loadEpisodes, type RewardOptions, type RewardReportBase } from './episodes.ts';

/** The cost of obs itself, next to the tokens used by the agents' work. */
export interface ObsOverhead {
  nudges: { count: number; sessions: number; estimated_tokens: number };
  judging: {
    requests: number;
    /** Refusals and invalid replies, which also cost money. */
    ungraded: number;
    /** Null if no server reported its usage. */
    input_tokens: number | null;
    output_tokens: number | null;
    requests_without_usage: number;
    seconds: number;
  };
  work_tokens: number | null;
}

export interface Watchdog extends RewardReportBase {
  pairs: SelfCorrectionEffect[];
  overhead: ObsOverhead;
}

/** Counts the cost for the report's sessions. An unfiltered report also counts all other costs within its dates. */
function computeObsOverhead(
  { current, window }: ReportSelection,
  isNarrowed: boolean,
  gradings: GradeNote[],
  hooks: HookFolder,
): ObsOverhead {
  const keys = new Set(current.map(({ session }) => session.session_key));
  const ids = new Set(current.map(({ session }) => digest(session.session_id)));
  const isCounted = (isOurs: boolean, at: string): boolean =>
    isOurs || (!isNarrowed && isInWindow(Date.parse(at), window));
  const nudges = hooks.readNudgeLog().filter(({ session, at }) => isCounted(ids.has(session), at));
  const paid = gradings.filter(({ cost, session_key, at }) => cost && isCounted(keys.has(session_key ?? ''), at));
  const costs = paid.flatMap(({ cost }) => cost ?? []);
  return {
    nudges: {
      count: nudges.length,
      sessions: new Set(nudges.map(({ session }) => session)).size,
      estimated_tokens: Math.round(total(nudges.map(({ characters }) => characters)) / CHARACTERS_PER_TOKEN),
    },
    judging: {
      requests: paid.length,
      ungraded: paid.filter(({ grade }) => grade === null).length,
      input_tokens: totalOfKnown(costs.map((cost) => cost.input_tokens)),
      output_tokens: totalOfKnown(costs.map((cost) => cost.output_tokens)),
      requests_without_usage: costs.filter((cost) => cost.input_tokens === null).length,
      seconds: round(total(costs.map((cost) => cost.seconds)), 1),
    },
    work_tokens: totalOfKnown(current.map(({ task }) => task.tokens_used)),
  };
}

/** Reports whether sessions go better or worse when the agent checks and revises its own work. */
export function watchdog(options: RewardOptions = {}): Promise<Watchdog> {
  return withSelection(options, 'all history', async (selection, workspace) => {
    const { episodes, annotations, report } = loadEpisodes(selection, options, workspace);
    const isNarrowed = Boolean(options.paths?.length || options.project || options.agent || options.model);
    const overhead = computeObsOverhead(
      selection,
      isNarrowed,
      annotations.gradings,
      new HookFolder(workspace.store.folder),
    );
    return { pairs: estimateSelfCorrectionEffects(episodes), overhead, ...report };
  });
}
