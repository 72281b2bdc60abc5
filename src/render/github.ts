import type { Gate } from '../analysis/gate.ts';
import { oneLine } from '../base/one-line.ts';
import { type CwdAndHome, fileAndLine } from './figures.ts';
import { listGateFailureReasons } from './gate.ts';

export function formatGithubAnnotation(kind: 'error' | 'warning', title: string, lines: string[]): string {
  const escaped = (text: string, special: RegExp): string => oneLine(text).replace(special, encodeURIComponent);
  return `::${kind} title=${escaped(`obs: ${title}`, /[%:,]/g)}::${lines.map((line) => escaped(line, /%/g)).join('%0A')}\n`;
}

/** GitHub Actions annotations for a failed `--fail-under`. */
export function formatGateAnnotations(gate: Gate, folders: CwdAndHome): string {
  return listGateFailureReasons(gate)
    .map(({ source, line, why }) =>
      formatGithubAnnotation('error', `fitness at least ${gate.threshold}`, [
        `${fileAndLine(source, line, folders)}: ${why}`,
      ]),
    )
    .join('');
}
