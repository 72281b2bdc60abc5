import { type Change, changesDuring } from '../analysis/changes.ts';
import type { TaskPointer } from '../analysis/diagnosis.ts';
import type { TaskInSession } from '../analysis/distinct-tasks.ts';
import { allOf, type Followed, type Trends } from '../analysis/drift.ts';
import { checkThreshold } from '../analysis/gate.ts';
import { type Receipt, toReceipt } from '../analysis/receipt.ts';
import type { SessionRow } from '../analysis/row-schema.ts';
import { type IdOf, idsAmong, sessionRow } from '../analysis/rows.ts';
import { fitsFilters, narrowed } from '../analysis/selection.ts';
import { bySession, GROUPINGS, type SessionWork } from '../analysis/session-work.ts';
import { FILTER_NAMES, type Filters } from '../analysis/window.ts';
import { listedAmong } from '../failures/patterns.ts';
import { corpusForHealth } from './failure-digest.ts';
import {
  type Grounds,
  type HealthReport,
  type HealthReportOptions,
  healthReportOf,
  trendsOf,
} from './health-report.ts';
import { withSelection } from './report.ts';
import { surroundingsOf } from './surroundings.ts';

/** A health report with what its charts and its table of sessions need. */
export interface HealthView {
  report: HealthReport;
  overall: Followed[];
  changes: Change[];
  sessions: SessionRow[];
  /** The id of the row that a task is in. */
  rowOf(pointer: TaskPointer): string;
  /** By a failure pattern's id, its newest occurrence. Empty without text. */
  quotes: Map<string, string>;
}

export interface HealthViews {
  whole: HealthView;
  /** Each project, agent and model that occur together in the window. A name that the log lacks is left out. */
  combinations: Filters[];
  /** What `obs health-report` gives with these filters added. It needs no store, and so outlasts the run. */
  narrowedTo(filters: Filters): HealthView;
  /** Of each session in the window, by the id of its row. They are read one by one. */
  receipts(): Iterable<[id: string, receipt: Receipt]>;
}

function narrowedGrounds({ selection: wider, corpus }: Grounds, filters: Filters): Grounds {
  const selection = narrowed(wider, filters);
  const fits = fitsFilters(selection);
  return {
    selection,
    corpus: { ...corpus, patterns: listedAmong(corpus.patterns, fits), ratings: corpus.ratings.filter(fits) },
  };
}

/** One filter at a time, and each step only once, so that a view costs what its own work does and not what all does. */
function narrowingFrom(whole: Grounds): (filters: Filters) => Grounds {
  const known = new Map<string, Grounds>();
  return (filters) => {
    let [grounds, path] = [whole, ''];
    for (const name of FILTER_NAMES.filter((each) => filters[each])) {
      path += JSON.stringify([name, filters[name]]);
      grounds = known.get(path) ?? narrowedGrounds(grounds, { [name]: filters[name] });
      known.set(path, grounds);
    }
    return grounds;
  };
}

/** Most filters leave a session all its tasks, and so the same row. */
function rowsAmong(current: TaskInSession[], idOf: IdOf): (work: SessionWork) => SessionRow {
  const whole = new Map(bySession(current).map((work) => [work.session, sessionRow(work, idOf)]));
  return (work) => {
    const row = whole.get(work.session);
    return row?.tasks === work.tasks.length ? row : sessionRow(work, idOf);
  };
}

function combinationsIn({ selection }: Grounds): Filters[] {
  const distinct = new Set(
    selection.current.map((entry) =>
      JSON.stringify(Object.fromEntries(FILTER_NAMES.map((name) => [name, GROUPINGS[name](entry) || undefined]))),
    ),
  );
  return Array.from(distinct, (text) => JSON.parse(text));
}

/** All the history is loaded, since a trend of one model in one project can reach back a long way. */
export async function withHealthViews<Result>(
  options: HealthReportOptions,
  use: (views: HealthViews) => Result | Promise<Result>,
): Promise<Result> {
  checkThreshold(options.failUnder);
  return withSelection(
    { ...options, isGate: options.failUnder !== undefined },
    'recent',
    async (selection, workspace) => {
      const surroundings = surroundingsOf(selection, workspace);
      const idOf = idsAmong(selection.sessions);
      const rowFor = rowsAmong(selection.current, idOf);
      const viewOf = (grounds: Grounds, trends: Trends = trendsOf(grounds.selection, surroundings)): HealthView => ({
        report: healthReportOf(grounds, trends, options, workspace),
        overall: trends.overall,
        changes: changesDuring(trends.overall[0]?.series ?? [], surroundings, grounds.corpus.adoptions),
        sessions: bySession(grounds.selection.current).map(rowFor),
        rowOf: ({ session_id, task: number, overall_fitness }) => {
          const isIt = (each: TaskInSession): boolean =>
            each.session.session_id === session_id &&
            each.number === number &&
            each.task.overall_fitness === overall_fitness;
          return idOf((grounds.selection.current.find(isIt) as TaskInSession).session);
        },
        quotes: new Map(
          (options.text === false ? [] : grounds.corpus.patterns).map(({ pattern }) => [
            pattern.id,
            pattern.occurrences.at(-1)?.quote ?? '',
          ]),
        ),
      });
      const trends = trendsOf(selection, surroundings);
      const whole = { selection, corpus: corpusForHealth(allOf(trends), selection, options, workspace) };
      const narrowing = narrowingFrom(whole);
      return use({
        whole: viewOf(whole, trends),
        combinations: combinationsIn(whole),
        narrowedTo: (filters) => viewOf(narrowing(filters)),
        *receipts() {
          for (const { session } of bySession(selection.current))
            yield [idOf(session), toReceipt(selection.whole(session))];
        },
      });
    },
  );
}
