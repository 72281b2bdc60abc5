import type { Folders } from '../../../render/figures.ts';
import { annotation } from '../../../render/github.ts';
import type { CheckReport } from '../index.ts';
import { explainVerdict, inputProblems, locationLines, verdictTitle } from './text.ts';

/** One GitHub Actions annotation for each check that did not pass. */
export function checkAnnotations(report: CheckReport, folders: Folders): string {
  const forChecks = report.verdicts
    .filter(({ status }) => status !== 'passed')
    .map((verdict) =>
      annotation(
        verdict.level === 'warn' ? 'warning' : 'error',
        `${verdictTitle(verdict)}${verdict.status === 'no_data' ? ' (no data)' : ''}`,
        [explainVerdict(verdict), ...locationLines(verdict, folders)],
      ),
    );
  return [...forChecks, ...inputProblems(report).map((problem) => annotation('error', 'input', [problem]))].join('');
}
