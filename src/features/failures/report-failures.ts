import type { GroupTrend } from '../../analysis/drift.ts';
import { errorMessageOf, UserError } from '../../base/errors.ts';
import { once } from '../../base/once.ts';
import type { FailureEntry, Rating } from '../../lessons/records.ts';
import type { SessionMetrics } from '../../metrics/schema.ts';
import type { ReportOptions, ReportSelection } from '../../query/report.ts';
import { type FailureCorpus, withFailureTables } from '../../store/failure-corpus.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { captureSession, computeCaptureFingerprint, type SessionCapture } from './compute/capture.ts';
import { buildDriftAlertEntries } from './compute/drift-entries.ts';
import { type PatternSummary, type PatternsInReport, summarisePatterns } from './compute/pattern-summaries.ts';
import type { PatternWithEntries } from './compute/patterns.ts';
import { patternTitle } from './compute/text-fields.ts';
import {
  buildCorpusUpdate,
  type GroupedCorpus,
  mergeAndSaveEntries,
  saveCaptures,
  withUpdatedCorpus,
} from './corpus.ts';

const CAPTURE_BATCH_SIZE = 100;

/** The corpus is optional for these commands, so an error in it becomes a warning. */
export function tryCorpusOrWarn<Result>(workspace: Workspace, fallback: Result, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    workspace.warn(`the stored corrections and failures were left out: ${errorMessageOf(error)}`);
    return fallback;
  }
}

function writeCorpusOrWarn(workspace: Workspace, write: (tables: FailureCorpus) => void): void {
  tryCorpusOrWarn(workspace, undefined, () => withFailureTables(workspace.store.folder, 'write', write));
}

/** Extracts failure entries as `obs score` finishes each session, because all the sessions may not fit in memory. */
export class FailureCollector {
  private readonly workspace: Workspace;
  private readonly keys: Set<string> = new Set();
  private readonly captures: SessionCapture[] = [];
  private readonly fingerprints: () => Map<string, string> | null;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
    this.fingerprints = once(() =>
      tryCorpusOrWarn(workspace, null, () => {
        workspace.store.upgradeEntryIds();
        return withFailureTables(workspace.store.folder, 'read', (tables) => tables.sessionFingerprints());
      }),
    );
  }

  add(metrics: SessionMetrics): void {
    const fingerprints = this.fingerprints();
    if (fingerprints === null) return;
    this.keys.add(metrics.session_key);
    if (fingerprints.get(metrics.session_key) !== computeCaptureFingerprint([metrics]))
      this.captures.push(captureSession([metrics], this.workspace.engines.forSession(metrics).settings.assertions));
    if (!this.workspace.storesMetrics || this.captures.length < CAPTURE_BATCH_SIZE) return;
    const batch = this.captures.splice(0);
    writeCorpusOrWarn(this.workspace, (tables) => saveCaptures(tables, batch));
  }

  /** Adds the sessions to the corpus, and returns the recurring patterns that occur in them. */
  saveAndSummarisePatterns(hasText: boolean): PatternSummary[] {
    const { workspace, keys, captures } = this;
    const update = { access: workspace.storesMetrics ? 'write' : 'scratch', captures } as const;
    const isInReport = ({ session_key }: FailureEntry): boolean => keys.has(session_key ?? '');
    if (keys.size === 0) return [];
    return tryCorpusOrWarn(workspace, [], () =>
      withUpdatedCorpus(workspace, update, ({ eachPattern }) =>
        summarisePatterns(eachPattern(), { text: hasText, isInReport, isFromHere: () => true }).active.filter(
          ({ state }) => state !== 'watching',
        ),
      ),
    );
  }
}

function addNewDriftAlertEntries(tables: FailureCorpus, trends: GroupTrend[], selection: ReportSelection): void {
  const alerts = buildDriftAlertEntries(trends, selection);
  const earlier = tables.entries.ofSource('drift');
  const fresh = alerts.filter(
    ({ entry, from }) => !earlier.some(({ topic, at }) => topic?.key === entry.topic?.key && at >= from),
  );
  mergeAndSaveEntries(
    tables,
    fresh.map(({ entry }) => entry),
  );
}

export function saveDriftAlertEntries(trends: GroupTrend[], selection: ReportSelection, workspace: Workspace): void {
  if (workspace.storesMetrics && trends.some(({ status }) => status === 'degrading'))
    writeCorpusOrWarn(workspace, (tables) => addNewDriftAlertEntries(tables, trends, selection));
}

export function saveAssertionEntries(entries: FailureEntry[], workspace: Workspace): void {
  if (workspace.storesMetrics && entries.length > 0)
    writeCorpusOrWarn(workspace, (tables) => mergeAndSaveEntries(tables, entries));
}

/** What a health report takes from the failure corpus. */
export interface HealthCorpusData<Patterns> {
  patterns: Patterns;
  ratings: Rating[];
}

/** `readPatterns` runs while the corpus is open. If it cannot be opened, the patterns are `none`. */
export function updateAndLoadHealthCorpus<Patterns>(
  trends: GroupTrend[],
  selection: ReportSelection,
  options: ReportOptions,
  workspace: Workspace,
  { readPatterns, none }: { readPatterns(corpus: GroupedCorpus): Patterns; none: Patterns },
): HealthCorpusData<Patterns> {
  return tryCorpusOrWarn(workspace, { patterns: none, ratings: [] }, () => {
    const update = {
      ...buildCorpusUpdate(selection, options, workspace),
      add: (tables: FailureCorpus) => addNewDriftAlertEntries(tables, trends, selection),
    };
    return withUpdatedCorpus(workspace, update, (corpus) => ({
      patterns: readPatterns(corpus),
      ratings: workspace.projects.withCurrentNames(corpus.tables.ratings.all()).filter(corpus.covers),
    }));
  });
}

export function summarisePatternsInWindow(
  patterns: Iterable<PatternWithEntries>,
  { window }: ReportSelection,
  { text }: ReportOptions,
  { projects }: Workspace,
): PatternsInReport {
  const here = projects.current();
  return summarisePatterns(patterns, {
    text,
    isInReport: ({ at }) => Date.parse(at) >= window.start,
    isFromHere: (entry) => !here?.isRepository || here.owns({ ...entry, source: entry.file }),
  });
}

export function listRecordedFixes({ patterns, history }: GroupedCorpus, { text }: ReportOptions): RecordedFix[] {
  return patterns.flatMap((each) =>
    history.activeFixes(each.pattern.id).map(({ since, projects }) => {
      const title = patternTitle(each, { text: text !== false && each.entries.length > 0 });
      return { time: Date.parse(since), title: title || each.pattern.id, projects };
    }),
  );
}

export interface RecordedFix {
  time: number;
  title: string;
  /** Null means all projects. */
  projects: string[] | null;
}
