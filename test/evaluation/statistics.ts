import { relative, sep } from 'node:path';
import { groupTasksBySession, type SessionTasks } from '../../src/analysis/session-work.ts';
import { addDays } from '../../src/analysis/window.ts';
import { dayOfSession } from '../../src/analysis/work-days.ts';
import { groupBy } from '../../src/base/group.ts';
import { withSelection } from '../../src/query/report.ts';
import { fallInLast, type HistoryShape, type Run, rateOf, Simulation, SLIDE } from '../support/simulation.ts';
import { corpusFolder, historyFolder, scratchFolder } from './corpus.ts';

// Measures the false alarm rate and statistical power on histories put together from the corpus's runs of sessions.

const RUNS = Number(process.argv[3] ?? 2000);
const DAYS = [10, 20, 60, 180];
/** A longer run that differs from the others would be a lasting change. */
const MAX_DAYS_PER_RUN = 4;

/** Cuts one person's sessions in one project into runs of consecutive days. */
function cutIntoRuns(sessions: SessionTasks[]): Run[] {
  const runs: Run[] = [];
  for (const [day, own] of groupBy(sessions, dayOfSession)) {
    const run = runs.at(-1);
    if (run && run.length < MAX_DAYS_PER_RUN && addDays(run.at(-1)[0].time, 1) === day) run.push(own);
    else runs.push([own]);
  }
  return runs;
}

const [home, history] = [scratchFolder(), historyFolder(corpusFolder())];
const options = { paths: [history], env: { HOME: home, OBS_HOME: home }, cwd: home };
const pool = await withSelection(options, 'all history', async ({ current }) => groupTasksBySession(current));
const authorAndProject = ({ session }: SessionTasks) => relative(history, session.source).split(sep, 2).join(' ');
const runs = [...groupBy(pool, authorAndProject).values()].flatMap(cutIntoRuns);
const simulation = new Simulation(runs, 1);

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
function printRow<Case>(title: string, cases: Case[], happens: (each: Case) => boolean): void {
  const cells = cases.map((each) => `${each}: ${percent(rateOf(RUNS, () => happens(each)))}`);
  console.log(`${title}\n  ${cells.join('   ')}`);
}

function printFalseAlarms(title: string, shape: HistoryShape): void {
  const cells = DAYS.map((days) => {
    const reports = Array.from({ length: RUNS }, () =>
      simulation.drift(simulation.draw(days, shape)).map(({ status }) => status),
    );
    const share = (holds: (statuses: string[]) => boolean) => percent(reports.filter(holds).length / RUNS);
    return `${days}: ${share(([fitness]) => fitness === 'degrading')} (${share((all) => all.includes('degrading'))})`;
  });
  console.log(`${title}: says worse (raises any alert), by days of work\n  ${cells.join('   ')}`);
}

console.log(
  `${pool.length} sessions in ${runs.length} runs, standard deviation ${simulation.deviation.toFixed(3)}; ${RUNS} histories a figure`,
);
printFalseAlarms('No change', {});
printFalseAlarms('No change, three sessions a day', { sessionsPerDay: 3 });
printFalseAlarms('No change, 5 projects', { projects: 5 });
printFalseAlarms('No change, and bursts of up to three days as large as the noise', {
  sessionsPerDay: 3,
  burstDeviation: 1,
});
printRow('One bad afternoon says worse, by days ago', [0, 2, 7], (ago) =>
  simulation.saysWorse(simulation.withBadAfternoon(simulation.draw(60, { sessionsPerDay: 3 }), 59 - ago)),
);

const findsFall = (days: number, lasts: number, shape: HistoryShape) =>
  simulation.saysWorse(simulation.draw(days, { effect: fallInLast(lasts), ...shape }));
printRow(
  'A fall of one standard deviation in 60 days at three sessions a day is found, by days that it has lasted',
  [7, 10, 14, 30],
  (lasts) => findsFall(60, lasts, { sessionsPerDay: 3 }),
);
printRow('The same for 14 days, by days in all', [30, 44], (days) => findsFall(days, 14, { sessionsPerDay: 3 }));
printRow('The same for 14 of 60 days, by sessions a day', [1, 6], (sessionsPerDay) =>
  findsFall(60, 14, { sessionsPerDay }),
);
printRow('The same at three sessions a day, by projects', [3], (projects) =>
  findsFall(60, 14, { sessionsPerDay: 3, projects }),
);
printRow('A slide of one standard deviation at three sessions a day is found, by days', [60], (days) =>
  simulation.saysWorse(simulation.draw(days, { effect: SLIDE, sessionsPerDay: 3 })),
);
printRow('A fall of 14 of 60 days is found and dated to within 3 days', [3], (within) => {
  const [{ status, levels }] = simulation.drift(simulation.draw(60, { effect: fallInLast(14), sessionsPerDay: 3 }));
  return status === 'degrading' && Math.abs(Date.parse(levels.date) - Date.UTC(2026, 0, 47)) <= within * 86_400_000;
});

const anyRowIsWorse = (before: number, after: number) =>
  simulation.compare(before, after).metrics.some(({ verdict }) => verdict === 'worse');
printRow('No change: any row of a comparison says worse, by days a side', [5, 10, 30], (days) =>
  anyRowIsWorse(days, days),
);
printRow('The same with 5 later days', [30], (days) => anyRowIsWorse(days, 5));
printRow(
  'A fall of one standard deviation is called worse, by days a side',
  [10, 20, 30],
  (days) => simulation.compare(days, days, 1).verdict === 'worse',
);

const SIDES = [
  [10, 1],
  [10, 5],
  [50, 1],
  [50, 5],
  [50, 50],
];
printRow('No change: an adaptive guard on fitness fails, by earlier and judged sessions', SIDES, ([a, b]) =>
  simulation.breaksAdaptiveGuard(a, b),
);
printRow('The same after a fall of two standard deviations', SIDES, ([a, b]) =>
  simulation.breaksAdaptiveGuard(a, b, 2),
);
printRow('No change: a baseline fails', SIDES, ([a, b]) => simulation.breaksBaseline(a, b));
printRow('The same after a fall of two standard deviations', SIDES, ([a, b]) => simulation.breaksBaseline(a, b, 2));
