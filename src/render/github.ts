import type { Gate } from '../analysis/gate.ts';
import { oneLine } from '../base/excerpt.ts';
import { type Folders, fileAndLine } from './figures.ts';
import { gateReasons } from './gate.ts';

export function annotation(kind: 'error' | 'warning', title: string, lines: string[]): string {
  const escaped = (text: string, special: RegExp): string => oneLine(text).replace(special, encodeURIComponent);
  return `::${kind} title=${escaped(`obs: ${title}`, /[%:,]/g)}::${lines.map((line) => escaped(line, /%/g)).join('%0A')}\n`;
}

/** GitHub Actions annotations for a failed `--fail-under`. */
export function gateAnnotations(gate: Gate, folders: Folders): string {
  return gateReasons(gate)
    .map(({ source, line, why }) =>
      annotation('error', `fitness at least ${gate.threshold}`, [`${fileAndLine(source, line, folders)}: ${why}`]),
    )
    .join('');
}
