import { distinctGroupNames } from '../../analysis/session-work.ts';
import {
  buildWindow,
  createModelMatcher,
  DEFAULT_WINDOW_DAYS,
  type Filters,
  sessionMatchesFilters,
  type Window,
} from '../../analysis/window.ts';
import { once } from '../../base/once.ts';
import { stripText, type TextFields } from '../../base/strip-text.ts';
import { DAY_MS } from '../../base/time.ts';
import type { UsageLimit } from '../../metrics/schema.ts';
import { collectSessions, listKnownModels } from '../../query/collect.ts';
import { readLimitsFromHooks } from '../../query/plan-limits.ts';
import { buildReportSelection } from '../../query/report.ts';
import { withFailureTables } from '../../store/failure-corpus.ts';
import type { SessionOrigin } from '../../store/index/origins.ts';
import type { SessionFilter } from '../../store/index/select.ts';
import { type Workspace, withWorkspace } from '../../workspace/workspace.ts';
import { type FrictionByOwner, frictionByOwner } from './compute/friction.ts';
import { computeGradeTrend, type GradeTrend } from './compute/grade-trend.ts';
import type { LessonEffect } from './compute/lesson-effects.ts';
import { type CategoryBalance, computeCategoryBalance } from './compute/plateau.ts';
import { type AgentUsage, usageByAgent } from './compute/usage.ts';
import { knownCategories, loadEpisodes, type RewardOptions, type RewardReportBase } from './episodes.ts';
import { LESSON_TEXT_FIELDS, loadLessonEffects } from './lessons.ts';
import { fetchPullRequests, type PullRequestsResult } from './pull-requests.ts';
import { selectVents } from './select-vents.ts';

/** Keeps the run time constant as the history grows. */
const MAX_NEWEST_SESSIONS = 100;
const WEEK_MS = 7 * DAY_MS;

export interface Vitals extends RewardReportBase {
  /** `newest_work` is the end time of the newest session counted. */
  usage: { at: string; newest_work: string | null; agents: AgentUsage[] };
  lessons: LessonEffect[];
  plateau: CategoryBalance;
  pull_requests: PullRequestsResult;
  friction: FrictionByOwner & { days: number };
  grades: GradeTrend | null;
}

/** The newest matching sessions, plus all from the last week, because all projects share a subscription's limits. */
function filterForVitals(window: Window, filters: Filters, now: number, workspace: Workspace): SessionFilter {
  const matchesModel = once(() => createModelMatcher([filters.model], () => listKnownModels(workspace)));
  const origin = (each: SessionOrigin): boolean =>
    sessionMatchesFilters(workspace.projects.withName(each), filters) &&
    (!filters.model || each.models.some(matchesModel()));
  return { origin, before: window.end, newest: MAX_NEWEST_SESSIONS, or: { before: window.end, after: now - WEEK_MS } };
}

function hookLimitsByAgent(workspace: Workspace, { agent = 'claude-code' }: Filters): Map<string, UsageLimit[]> {
  return new Map([['claude-code', agent.toLowerCase() === 'claude-code' ? readLimitsFromHooks(workspace) : []]]);
}

const TEXT_FIELDS: TextFields<Vitals> = {
  lessons: LESSON_TEXT_FIELDS,
  pull_requests: { queue: { open: { title: '' } } },
};

/** A one-screen summary for the start of a session. */
export function vitals(options: RewardOptions = {}): Promise<Vitals> {
  const { paths = [], days, until, project, agent, model, scan = true, text = true, limits } = options;
  const window = buildWindow(days ?? DEFAULT_WINDOW_DAYS, until, Date.now());
  const now = Math.min(Date.now(), window.end - 1);
  return withWorkspace(
    options,
    scan && paths.length === 0 && options.store !== false ? 'record' : 'read',
    async (workspace) => {
      const { settings, store, projects } = workspace;
      const filters = projects.resolveFilters({ project, agent, model });
      const pullRequests = fetchPullRequests(workspace);
      const only = filterForVitals(window, filters, now, workspace);
      const collection = await collectSessions(paths, { scan, only, limits }, workspace);
      const reportWindow = days === undefined ? { ...window, start: Number.NEGATIVE_INFINITY } : window;
      const selection = buildReportSelection(collection, reportWindow, filters, workspace, limits);
      const { episodes, annotations, report } = loadEpisodes(selection, options, workspace);
      const ofAgent = collection.sessions.filter((session) => sessionMatchesFilters(session, { agent }));
      const ends = ofAgent.map(({ ended_at }) => Date.parse(ended_at)).filter((time) => time <= now);
      const vents = withFailureTables(store.folder, 'read', ({ entries }) =>
        entries.ofSource('vent', new Date(window.start).toISOString()),
      );
      const { known } = report;
      const result: Vitals = {
        usage: {
          at: new Date(now).toISOString(),
          newest_work: ends.length > 0 ? new Date(ends.reduce((a, b) => Math.max(a, b))).toISOString() : null,
          agents: usageByAgent(
            ofAgent,
            paths.length > 0 ? new Map() : hookLimitsByAgent(workspace, filters),
            settings.usage_limits,
            now,
          ),
        },
        lessons: loadLessonEffects(episodes, workspace),
        plateau: computeCategoryBalance(episodes, knownCategories(workspace, annotations, episodes), settings),
        pull_requests: await pullRequests,
        friction: { days: window.days, ...frictionByOwner(selectVents(vents, selection, options, workspace)) },
        grades: computeGradeTrend(episodes),
        ...report,
        // Usage covers all projects, but output without text is meant for sharing, so hide the other projects' names.
        known: text || !project ? known : { ...known, projects: distinctGroupNames(selection.history, 'project') },
      };
      return stripText(result, TEXT_FIELDS, options);
    },
  );
}
