import { groupTasksBySession } from '../../src/analysis/session-work.ts';
import { withSelection } from '../../src/query/report.ts';
import { NO_CHANGE, rateOf, Simulation, SLIDE, STEP } from '../support/simulation.ts';
import { corpusFolder, historyFolder, scratchFolder } from './corpus.ts';

// Measures the false alarm rate and statistical power on histories sampled from the corpus's sessions.

const RUNS = 2000;
const SIZES = [10, 20, 50, 100, 200, 500];

const home = scratchFolder();
const options = { paths: [historyFolder(corpusFolder())], env: { HOME: home, OBS_HOME: home }, cwd: home };
const pool = await withSelection(options, 'all history', async ({ current }) => groupTasksBySession(current));
const simulation = new Simulation(pool, 1);

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
function printRow<Case>(title: string, cases: Case[], happens: (each: Case) => boolean): void {
  const cells = cases.map((each) => `${each}: ${percent(rateOf(RUNS, () => happens(each)))}`);
  console.log(`${title}\n  ${cells.join('   ')}`);
}

console.log(`${pool.length} sessions in the pool, ${RUNS} runs a figure`);
printRow('No change: any degrading alarm', SIZES, (n) => simulation.raisesAlert(simulation.draw(n)));
printRow('The same with 20 projects', SIZES, (n) => simulation.raisesAlert(simulation.draw(n, NO_CHANGE, 20)));
const saysWorse = (before: number, after: number) =>
  simulation.compare(before, after).metrics.some(({ verdict }) => verdict === 'worse');
printRow('No change: any row of a comparison says worse, equal sides', SIZES, (n) => saysWorse(n / 2, n / 2));
printRow('The same with 5 later sessions', SIZES, (n) => saysWorse(n - 5, 5));
printRow('The same with 5 earlier sessions', SIZES, (n) => saysWorse(5, n - 5));
printRow('The history with its dates shuffled: any alarm', [pool.length], () =>
  simulation.raisesAlert(simulation.shuffled()),
);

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
printRow(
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
printRow('No change: an adaptive guard on fitness fails, by earlier and judged sessions', SIDES, ([a, b]) =>
  simulation.breaksAdaptiveGuard(a, b),
);
printRow('The same after a drop of two standard deviations', SIDES, ([a, b]) =>
  simulation.breaksAdaptiveGuard(a, b, 2),
);
printRow('No change: a baseline fails', SIDES, ([a, b]) => simulation.breaksBaseline(a, b));
printRow('The same after a drop of two standard deviations', SIDES, ([a, b]) =>
  simulation.breaksBaseline(a, b, () => -2),
);
