import type { Gate } from '../analysis/gate.ts';
import { oneLine } from '../base/excerpt.ts';
import type { CheckReport } from '../pipeline/check.ts';
import { explainVerdict, inputProblems, locationLines, verdictTitle } from './check-text.ts';
import { type Folders, fileAndLine } from './figures.ts';
import { gateReasons } from './gate.ts';

function annotation(kind: 'error' | 'warning', title: string, lines: string[]): string {
  const escaped = (text: string, special: RegExp): string => oneLine(text).replace(special, encodeURIComponent);
  return `::${kind} title=${escaped(`obs: ${title}`, /[%:,]/g)}::${lines.map((line) => escaped(line, /%/g)).join('%0A')}\n`;
}

/** GitHub Actions' workflow commands, one for each check that did not pass. */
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

/** The same for a failed `--fail-under`. */
export function gateAnnotations(gate: Gate, folders: Folders): string {
  return gateReasons(gate)
    .map(({ source, line, why }) =>
      annotation('error', `fitness at least ${gate.threshold}`, [`${fileAndLine(source, line, folders)}: ${why}`]),
    )
    .join('');
}
