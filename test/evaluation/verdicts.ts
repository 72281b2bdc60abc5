import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { addDays, formatLocalDate, parseDayStart } from '../../src/analysis/window.ts';
import { healthReport } from '../../src/index.ts';
import { TemporarySessions } from '../../src/store/temporary-sessions.ts';
import { contradictionsIn } from '../support/contradictions.ts';
import { corpusFolder, historyFolder, scratchFolder } from './corpus.ts';

// Replays each author's history day by day, and prints every change of verdict and any contradiction in a report.
// Name authors after the corpus to replay only those; join several with "+" to replay them as a team.

const WINDOWS = [7, 30, 90];
const MIN_SESSIONS = 10;

const [home, history] = [scratchFolder(), historyFolder(corpusFolder())];
const totals = { reports: 0, contradictions: 0, better: 0, worse: 0, steady: 0, too_early: 0, alerts: 0 };
for (const author of process.argv.length > 3 ? process.argv.slice(3) : readdirSync(history)) {
  const paths = author.split('+').map((name) => join(history, name));
  const options = { paths, env: { HOME: home, OBS_HOME: home }, cwd: home, temporary: new TemporarySessions() };
  const all = await healthReport({ ...options, days: 3650 });
  if (all.total_sessions < MIN_SESSIONS) continue;
  const [first, last] = [all.periods[0].start, all.newest_task].map((date) => parseDayStart(date, 'date'));
  for (const days of WINDOWS) {
    let previous = '';
    for (let day = first; day <= last; day = addDays(day, 1)) {
      const report = await healthReport({ ...options, days, until: formatLocalDate(day) });
      if (report.total_tasks === 0) continue;
      const { verdict, alerts } = report;
      const found = contradictionsIn(report);
      const state = [verdict.status, ...alerts.map(({ metric, group }) => `${metric} of ${group}`)].join(', ');
      if (state !== previous)
        console.log(`${author}, ${days} days to ${formatLocalDate(day)}: ${state}. ${verdict.text}`);
      for (const each of found) console.log(`  Contradiction on ${formatLocalDate(day)}: ${each}`);
      previous = state;
      totals.reports++;
      totals[verdict.status]++;
      totals.alerts += Number(alerts.length > 0);
      totals.contradictions += Number(found.length > 0);
    }
  }
}
console.log(totals);
