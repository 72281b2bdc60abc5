import type { CwdAndHome } from '../../../render/figures.ts';
import { formatGithubAnnotation } from '../../../render/github.ts';
import type { CheckReport } from '../index.ts';
import { describeInputProblems, explainVerdict, formatLocationLines, verdictTitle } from './text.ts';

/** One GitHub Actions annotation for each check that did not pass. */
export function formatCheckAnnotations(report: CheckReport, folders: CwdAndHome): string {
  const forChecks = report.verdicts
    .filter(({ status }) => status !== 'passed')
    .map((verdict) =>
      formatGithubAnnotation(
        verdict.level === 'warn' ? 'warning' : 'error',
        `${verdictTitle(verdict)}${verdict.status === 'no_data' ? ' (no data)' : ''}`,
        [explainVerdict(verdict), ...formatLocationLines(verdict, folders)],
      ),
    );
  return [
    ...forChecks,
    ...describeInputProblems(report).map((problem) => formatGithubAnnotation('error', 'input', [problem])),
  ].join('');
}
