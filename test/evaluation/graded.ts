import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { scorePaths } from '../../src/index.ts';
import { PASS_MARK } from '../../src/scoring/pass-mark.ts';
import { corpusFolder, scratchFolder } from './corpus.ts';

const [archive, home, isolated] = [scratchFolder(), scratchFolder(), scratchFolder()];
execFileSync('tar', ['-xf', join(corpusFolder(), 'graded.tar.xz'), '-C', archive]);
const [, ...rows] = readFileSync(join(archive, 'graded/grades.tsv'), 'utf8').trim().split('\n');

async function passes(path: string): Promise<boolean> {
  const options = { env: { HOME: home, OBS_HOME: home }, cwd: home, store: false, failUnder: PASS_MARK };
  return (await scorePaths([path], options)).gate?.passed === true;
}

const runs: { passed: boolean; byLog: boolean; byFolder: boolean }[] = [];
for (const [at, row] of rows.entries()) {
  const [, , transcript = '', , , passed] = row.split('\t');
  const log = join(archive, 'graded', transcript);
  // Away from the harness's files, the log has to decide.
  const copy = join(isolated, String(at), basename(log));
  cpSync(log, copy);
  runs.push({ passed: passed === '1', byLog: await passes(copy), byFolder: await passes(dirname(log)) });
}

for (const passed of [true, false]) {
  const own = runs.filter((run) => run.passed === passed);
  const blocked = own.filter(({ byLog }) => !byLog).length;
  console.log(
    `By the log, of ${own.length} runs that ${passed ? 'passed' : 'failed'} their tests, ${blocked} are blocked`,
  );
}
const agreed = runs.filter(({ passed, byFolder }) => passed === byFolder).length;
console.log(`With the harness's files, the gate agrees with the grade in ${agreed} of ${runs.length}`);
