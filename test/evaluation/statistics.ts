import { bySession } from '../../src/analysis/session-work.ts';
import { withSelection } from '../../src/pipeline/report.ts';
import { NO_CHANGE, Simulation, SLIDE, STEP, shareOf } from '../support/simulation.ts';
import { corpusFolder, historyFolder, scratchFolder } from './corpus.ts';

// Measures false alarms and power on histories that are drawn from the corpus's own sessions.

const RUNS = 2000;
const SIZES = [10, 20, 50, 100, 200, 500];

const home = scratchFolder();
const options = { paths: [historyFolder(corpusFolder())], env: { HOME: home, OBS_HOME: home }, cwd: home };
const pool = await withSelection(options, 'all history', async ({ current }) => bySession(current));
const simulation = new Simulation(pool, 1);

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
function row<Case>(title: string, cases: Case[], happens: (each: Case) => boolean): void {
  const cells = cases.map((each) => `${each}: ${percent(shareOf(RUNS, () => happens(each)))}`);
  console.log(`${title}\n  ${cells.join('   ')}`);
}

console.log(`${pool.length} sessions in the pool, ${RUNS} runs a figure`);
row('No change: any degrading alarm', SIZES, (n) => simulation.alarms(simulation.draw(n)));
row('The same with 20 projects', SIZES, (n) => simulation.alarms(simulation.draw(n, NO_CHANGE, 20)));
const saysWorse = (before: number, after: number) =>
  simulation.compare(before, after).metrics.some(({ verdict }) => verdict === 'worse');
row('No change: any row of a comparison says worse, equal sides', SIZES, (n) => saysWorse(n / 2, n / 2));
row('The same with 5 later sessions', SIZES, (n) => saysWorse(n - 5, 5));
row('The same with 5 earlier sessions', SIZES, (n) => saysWorse(5, n - 5));
row('The history with its dates shuffled: any alarm', [pool.length], () => simulation.alarms(simulation.shuffled()));

for (const [name, effect] of Object.entries({ slide: SLIDE, step: STEP })) {
  const trends = Array.from({ length: RUNS }, () => simulation.drift(simulation.draw(100, effect))[0]);
  const found = trends.filter(({ status }) => status === 'degrading');
  const placed = found.filter(({ step }) => step !== null && Math.abs(step.session - 51) <= 10);
  const shapes = ['slide', 'either', 'step'].map(
    (shape) => `${shape} ${percent(found.filter((each) => each.shape === shape).length / found.length)}`,
  );
  console.log(`A ${name} of one standard deviation over 100 sessions`);
  console.log(
    `  found ${percent(found.length / RUNS)}; within ten sessions of the middle ${percent(placed.length / RUNS)}; called ${shapes.join(', ')}`,
  );
}
row(
  'A drop of one standard deviation is called worse, by sessions a side',
  [10, 20, 30],
  (n) => simulation.compare(n, n, () => -1).verdict === 'worse',
);

const SIDES = [
  [10, 1],
  [10, 5],
  [50, 1],
  [50, 5],
  [50, 50],
];
row('No change: an adaptive guard on fitness fails, by earlier and judged sessions', SIDES, ([a, b]) =>
  simulation.breaksAdaptiveGuard(a, b),
);
row('The same after a drop of two standard deviations', SIDES, ([a, b]) => simulation.breaksAdaptiveGuard(a, b, 2));
row('No change: a baseline fails', SIDES, ([a, b]) => simulation.breaksBaseline(a, b));
row('The same after a drop of two standard deviations', SIDES, ([a, b]) => simulation.breaksBaseline(a, b, () => -2));
