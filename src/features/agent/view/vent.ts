import { shortenDigest } from '../../../base/digest.ts';
import { plural, withCommas } from '../../../base/excerpt.ts';
import type { ImportedVents, VentResult } from '../vent.ts';

export function ventResultText({ recorded, vent }: VentResult): string {
  const id = shortenDigest(vent.id);
  if (!recorded) return `Dropped as a repeat of ${id}, vented within the last ten minutes.`;
  return `Noted as ${id}.${vent.owner === null ? ' Next time, say with --owner who could remove it.' : ''}`;
}

export function ventImportText({ imported, known, repeats, skipped }: ImportedVents): string {
  const others = [
    known > 0 && `${withCommas(known)} already known`,
    repeats > 0 && `${plural(repeats, 'repeat')} dropped`,
    skipped.length > 0 && `${plural(skipped.length, 'line')} skipped`,
  ];
  return `${[`Imported ${plural(imported, 'vent')}`, ...others].filter(Boolean).join('; ')}.`;
}
