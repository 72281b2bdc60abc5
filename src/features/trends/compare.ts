import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { withTaskSpend } from '../../analysis/billing.ts';
import { type Comparison, compareSides } from '../../analysis/comparison.ts';
import type { DriftContext, RulesRevision } from '../../analysis/confounders.ts';
import { MIN_DAYS_PER_SIDE } from '../../analysis/difference.ts';
import { buildReportCaveats } from '../../analysis/notes.ts';
import type { ReportScope } from '../../analysis/selection.ts';
import { groupTasksBySession, type SessionTasks } from '../../analysis/session-work.ts';
import { formatLocalDate, parseDayStart } from '../../analysis/window.ts';
import { countWorkDays } from '../../analysis/work-days.ts';
import { UserError } from '../../base/errors.ts';
import { plural } from '../../base/excerpt.ts';
import { nearestFolderWith } from '../../config/locations.ts';
import { readSettingsOrRulesFile } from '../../config/user-file.ts';
import { Repository } from '../../git/repository.ts';
import { createDriftContext, ranInRepository } from '../../query/drift-context.ts';
import {
  type ReportCompleteness,
  type ReportOptions,
  type ReportSelection,
  reportCompleteness,
  withSelection,
} from '../../query/report.ts';
import { normaliseFolder } from '../../session/project.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { tryCorpusOrWarn } from '../failures/index.ts';
import { type SidePair, splitAtTime, splitByName, splitByRevision } from './compute/sides.ts';
import { findRuleLessons, type RuleLesson } from './rule-lessons.ts';

const COMPARE_MODES = ['date', 'commit', 'rules', 'models', 'agents', 'versions', 'projects'] as const;
const GROUPING_BY_COMPARE_MODE = {
  models: 'model',
  agents: 'agent',
  versions: 'version',
  projects: 'project',
} as const;

type NamePair = readonly [before: string, after: string];

/** Give exactly one option that defines the two sides. Without `days`, all history is used. */
export interface CompareOptions extends ReportOptions {
  /** The first day of the later side, as YYYY-MM-DD. */
  date?: string;
  /** A commit of the repository at `cwd`. */
  commit?: string;
  /** A file tracked by git. Each revision is compared with the previous one. */
  rules?: string;
  models?: NamePair;
  agents?: NamePair;
  versions?: NamePair;
  projects?: NamePair;
}

export interface CompareReport extends ReportScope, ReportCompleteness {
  by: (typeof COMPARE_MODES)[number];
  /** A single comparison, or for `rules` one per revision, oldest first. */
  comparisons: Comparison[];
  /** For `rules`: the lessons that the file's rules were written for. */
  lessons: RuleLesson[];
}

interface SessionSplit {
  pairs: SidePair[];
  notes: string[];
  lessons?: RuleLesson[];
  /** True if this revision of a rules file is the change being compared. */
  isComparedRevision?(revision: RulesRevision): boolean;
}

function findRepository(path: string, flag: string, { env }: Workspace): Repository {
  const folder = nearestFolderWith('.git', path);
  if (folder === null) throw new UserError(`${flag}: ${path} is not in a git repository`);
  return new Repository(folder, env);
}

/** Keeps the sessions that ran in the repository, since a commit affects no others. If none did, keeps them all. */
function pickRepositorySessions(
  { folder }: Repository,
  { current, scope }: ReportSelection,
  workspace: Workspace,
): { work: SessionTasks[]; notes: string[] } {
  const all = groupTasksBySession(current);
  if (scope.filters.project) return { work: all, notes: [] };
  const own = all.filter(({ session }) => ranInRepository(session, folder, workspace));
  if (own.length === all.length) return { work: all, notes: [] };
  if (own.length > 0)
    return { work: own, notes: [`Left out ${plural(all.length - own.length, 'session')} of other projects.`] };
  return {
    work: all,
    notes: ["No session names this repository as its project, so all are compared; --project picks one project's."],
  };
}

function splitAtCommit(name: string, selection: ReportSelection, workspace: Workspace): SessionSplit {
  const repository = findRepository(workspace.cwd, '--commit', workspace);
  const { commit, time } = repository.resolveCommit(name);
  const { work, notes } = pickRepositorySessions(repository, selection, workspace);
  return {
    pairs: [splitAtTime(work, time, `${commit} (${formatLocalDate(time)})`)],
    notes,
    isComparedRevision: (revision) => revision.commit === commit,
  };
}

function splitAtRevisions(
  file: string,
  selection: ReportSelection,
  options: CompareOptions,
  workspace: Workspace,
): SessionSplit {
  const named = resolve(workspace.cwd, file);
  // Resolve symlinks: CLAUDE.md often links to AGENTS.md, and the link itself never changes.
  const path = existsSync(named) ? realpathSync(named) : named;
  const repository = findRepository(path, '--rules', workspace);
  if (repository.isShallow())
    throw new UserError(`--rules: a shallow clone lacks the history of ${file}; run "git fetch --unshallow"`);
  const inRepository = normaliseFolder(relative(repository.folder, path));
  const pathspec = `:(literal)${inRepository}`;
  const all = repository.listRevisions([pathspec]);
  const revisions = all.filter(({ time }) => time < selection.window.end);
  const { work, notes } = pickRepositorySessions(repository, selection, workspace);
  const added = all.length > 0 ? repository.readAddedLines(pathspec) : new Map<string, string>();
  const history = {
    path,
    content: readSettingsOrRulesFile(path) ?? '',
    revisions: all.map((each) => ({ ...each, added: added.get(each.commit) ?? '' })),
  };
  const projects = new Set(work.map(({ session }) => session.project));
  const lessons = tryCorpusOrWarn(workspace, [], () =>
    findRuleLessons(history, projects, selection, options, workspace),
  );
  if (all.length === 0 && lessons.length === 0) throw new UserError(`--rules: no commit has changed ${file}`);
  const pairs = splitByRevision(work, revisions, file);
  if (pairs.length === 0)
    notes.unshift(`All these sessions ran under one revision of ${file}, so there is nothing to compare.`);
  if (repository.hasUncommitted(pathspec))
    notes.push(`${file} has uncommitted changes: sessions that saw them count for its last commit.`);
  return {
    pairs,
    notes,
    lessons,
    isComparedRevision: (revision) => revision.file === inRepository,
  };
}

function splitForComparison(
  by: CompareReport['by'],
  options: CompareOptions,
  selection: ReportSelection,
  workspace: Workspace,
): SessionSplit {
  if (by === 'commit') return splitAtCommit(options.commit as string, selection, workspace);
  if (by === 'rules') return splitAtRevisions(options.rules as string, selection, options, workspace);
  if (by === 'date') {
    const date = options.date as string;
    return {
      pairs: [splitAtTime(groupTasksBySession(selection.current), parseDayStart(date, '--date'), date)],
      notes: [],
    };
  }
  const pairs =
    selection.current.length === 0
      ? []
      : [splitByName(selection.current, GROUPING_BY_COMPARE_MODE[by], options[by] as NamePair, selection.knownModels)];
  return { pairs, notes: [] };
}

/** Compares two sets of sessions on every component and rate. */
export async function compareSessions(options: CompareOptions): Promise<CompareReport> {
  const [by, ...more] = COMPARE_MODES.filter((mode) => options[mode] !== undefined);
  if (!by || more.length > 0)
    throw new UserError(`say what to compare with one of ${COMPARE_MODES.map((mode) => `--${mode}`).join(', ')}`);
  return withSelection(options, 'all history', async (unpriced, workspace) => {
    const selection = workspace.store.cache.whileReading(() => withTaskSpend(unpriced));
    const { pairs, notes, lessons = [], isComparedRevision } = splitForComparison(by, options, selection, workspace);
    const testable = pairs.filter((pair) => pair.every(({ work }) => countWorkDays(work) >= MIN_DAYS_PER_SIDE)).length;
    const { revisionsFor, ...scoring } = createDriftContext(selection, workspace);
    const driftContext: DriftContext = {
      ...scoring,
      revisionsFor: (session) => revisionsFor(session).filter((each) => !isComparedRevision?.(each)),
    };
    const splitBy = by === 'date' || by === 'commit' || by === 'rules' ? 'time' : GROUPING_BY_COMPARE_MODE[by];
    const comparisons = pairs
      .map((pair) => compareSides(pair, splitBy, Math.max(1, testable), driftContext))
      .map((each) => ({ ...each, also_changed: each.also_changed.filter(({ what }) => `${what}s` !== by) }));
    return {
      ...selection.scope,
      by,
      lessons,
      comparisons,
      ...reportCompleteness(selection, [...notes, ...buildReportCaveats(selection)]),
    };
  });
}
