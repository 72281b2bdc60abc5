import { spawnSync } from 'node:child_process';
import { cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { median } from 'simple-statistics';
import { corpusFolder, historyFolder, scratchFolder } from './corpus.ts';

const RUNS = 5;
const MOST_SECONDS = 10;
const MOST_MIB = 400;
const program = fileURLToPath(new URL('../../bin/obs.js', import.meta.url));
const reportsPeakMemory = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
const history = historyFolder(corpusFolder());

// Each run is a whole process with an empty data folder, so start-up and all the writing count.
const runs = Array.from({ length: RUNS }, () => {
  const home = scratchFolder();
  const started = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ['--import', reportsPeakMemory, program, 'score', history], {
    cwd: home,
    env: { HOME: home, OBS_HOME: home },
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(stderr);
  return { seconds: Number(((performance.now() - started) / 1000).toFixed(2)), mib: Math.round(Number(stderr) / 1024) };
});

console.table(runs);
const seconds = median(runs.map((run) => run.seconds));
const mib = Math.max(...runs.map((run) => run.mib));
console.log(`median ${seconds} s (limit ${MOST_SECONDS}), peak ${mib} MiB (limit ${MOST_MIB})`);
console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}`);
if (seconds >= MOST_SECONDS || mib >= MOST_MIB) process.exitCode = 1;
