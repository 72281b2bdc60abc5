import type { Adoption } from '../analysis/changes.ts';
import type { Drift } from '../analysis/drift.ts';
import { causeOf, UserError } from '../base/errors.ts';
import { once } from '../base/once.ts';
import { type Capture, captureOf, captureStamp } from '../failures/capture.ts';
import { driftFindings } from '../failures/drift-entries.ts';
import type { Grounded, Pattern } from '../failures/patterns.ts';
import { taskOf } from '../failures/watch.ts';
import { patternWithoutText } from '../failures/without-text.ts';
import type { Entry, Rating } from '../lessons/records.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { type FailureCorpus, withCorpus } from '../store/failure-corpus.ts';
import { keepCaptures, keepEntries, visitCorpus, visitOf } from './corpus.ts';
import type { Reported, ReportOptions } from './report.ts';
import type { Workspace } from './workspace.ts';

/** A pattern as other reports mention it. */
export interface PatternDigest
  extends Pick<Pattern, 'id' | 'title' | 'kind' | 'state' | 'count' | 'sessions' | 'last_seen'> {
  /** Its occurrences in the sessions or the window that the report is about. */
  count_here: number;
  /** How it has gone since its fix. */
  evidence: string | null;
}

const CAPTURES_AT_ONCE = 100;

/** The corpus is an extra to these commands, so trouble with it costs them a warning and not their result. */
function orWarn<Result>(workspace: Workspace, otherwise: Result, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    workspace.warn(`the failure corpus was left out: ${causeOf(error)}`);
    return otherwise;
  }
}

function writeOrWarn(workspace: Workspace, write: (tables: FailureCorpus) => void): void {
  orWarn(workspace, undefined, () => withCorpus(workspace.store.folder, 'write', write));
}

export function digestsOf(
  patterns: Grounded[],
  isHere: (entry: Entry) => boolean,
  hasText: boolean,
  withWatched: boolean,
): PatternDigest[] {
  return patterns.flatMap((each) => {
    const { id, title, kind, state, count, sessions, last_seen, watch } = hasText
      ? each.pattern
      : patternWithoutText(each);
    const count_here = new Set(each.entries.filter(isHere).map(taskOf)).size;
    const isLive = count_here > 0 && ['reopened', 'recurring', 'confirmed'].includes(state);
    return each.isListed && (isLive || (withWatched && state === 'watching'))
      ? { id, title, kind, state, count, sessions, last_seen, count_here, evidence: watch?.evidence ?? null }
      : [];
  });
}

/** Takes sessions as `obs score` finishes them, since it cannot keep them all in memory. */
export class ScoredSessions {
  private readonly workspace: Workspace;
  private readonly keys: Set<string> = new Set();
  private readonly captures: Capture[] = [];
  private readonly stamps: () => Map<string, string> | null;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
    this.stamps = once(() =>
      orWarn(workspace, null, () => withCorpus(workspace.store.folder, 'read', (tables) => tables.stamps())),
    );
  }

  add(metrics: SessionMetrics): void {
    const stamps = this.stamps();
    if (stamps === null) return;
    this.keys.add(metrics.session_key);
    if (stamps.get(metrics.session_key) !== captureStamp([metrics]))
      this.captures.push(captureOf([metrics], this.workspace.engines.of(metrics).settings.assertions));
    if (!this.workspace.records || this.captures.length < CAPTURES_AT_ONCE) return;
    const batch = this.captures.splice(0);
    writeOrWarn(this.workspace, (tables) => keepCaptures(tables, batch));
  }

  /** Adds them to the corpus, and gives the recurring patterns that they are part of. */
  patterns(hasText: boolean): PatternDigest[] {
    const { workspace, keys, captures } = this;
    const visit = { access: workspace.records ? 'write' : 'scratch', captures } as const;
    const isHere = ({ session_key }: Entry): boolean => keys.has(session_key ?? '');
    if (keys.size === 0) return [];
    return orWarn(workspace, [], () =>
      visitCorpus(workspace, visit, ({ patterns }) => digestsOf(patterns, isHere, hasText, false)),
    );
  }
}

function addAlerts(tables: FailureCorpus, trends: Drift[], selection: Reported): void {
  const findings = driftFindings(trends, selection);
  const earlier = findings.length > 0 ? tables.entries.all().filter(({ source }) => source === 'drift') : [];
  const fresh = findings.filter(
    ({ entry, from }) => !earlier.some(({ topic, at }) => topic?.key === entry.topic?.key && at >= from),
  );
  keepEntries(
    tables,
    fresh.map(({ entry }) => entry),
  );
}

export function keepAlerts(trends: Drift[], selection: Reported, workspace: Workspace): void {
  if (workspace.records && trends.some(({ status }) => status === 'degrading'))
    writeOrWarn(workspace, (tables) => addAlerts(tables, trends, selection));
}

export function keepFailedAssertions(entries: Entry[], workspace: Workspace): void {
  if (workspace.records && entries.length > 0) writeOrWarn(workspace, (tables) => keepEntries(tables, entries));
}

/** The health report's share of the corpus. */
export interface HealthCorpus {
  /** The listed ones. */
  patterns: Grounded[];
  ratings: Rating[];
  adoptions: Adoption[];
}

export function corpusForHealth(
  trends: Drift[],
  selection: Reported,
  options: ReportOptions,
  workspace: Workspace,
): HealthCorpus {
  return orWarn(workspace, { patterns: [], ratings: [], adoptions: [] }, () => {
    const visit = {
      ...visitOf(selection, options, workspace),
      add: (tables: FailureCorpus) => addAlerts(tables, trends, selection),
    };
    return visitCorpus(workspace, visit, ({ patterns, tables, history, covers }) => ({
      patterns: patterns.filter(({ isListed }) => isListed),
      ratings: tables.ratings.all().filter(covers),
      adoptions: patterns.flatMap((each) =>
        history.fixes(each.pattern.id).map(({ since, projects }) => {
          const { title, id } =
            options.text === false || each.entries.length === 0 ? patternWithoutText(each) : each.pattern;
          return { time: Date.parse(since), title: title || id, projects };
        }),
      ),
    }));
  });
}
