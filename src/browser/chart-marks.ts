import type uPlot from 'uplot';
import type { ReportView, TrendChart } from '../render/page-data.ts';
import { element } from './dom.ts';

/** Marks closer than this are merged, because their labels would overlap. */
const MIN_MARK_GAP_PX = 34;

export const CHANGE_KIND_LABELS = { model: 'Model', rule: 'Rule' } as const;

/** Draws a line at each change, labelled with its number in the list of changes. */
export function drawChangeMarks(
  plot: uPlot,
  layer: HTMLElement,
  { marks }: TrendChart,
  changes: ReportView['changes'],
): void {
  const clusters: { left: number; indexes: number[] }[] = [];
  for (const { at, change } of marks) {
    const [left, last] = [plot.valToPos(at, 'x'), clusters.at(-1)];
    if (last && left - last.left < MIN_MARK_GAP_PX) last.indexes.push(change);
    else clusters.push({ left, indexes: [change] });
  }
  layer.replaceChildren(
    ...clusters.map(({ left, indexes }) => {
      const own = indexes.flatMap((index) => changes[index] ?? []);
      const kinds = new Set(own.map(({ what }) => what));
      const [first = 0, last = 0] = [indexes[0], indexes.at(-1)];
      const title = own
        .map(({ date, what, description }) => `${date} ${CHANGE_KIND_LABELS[what]}: ${description}`)
        .join('\n');
      const badge = element(
        'span',
        { class: 'badge', title },
        first === last ? `${first + 1}` : `${first + 1}–${last + 1}`,
      );
      const mark = element('div', { class: `mark ${kinds.size > 1 ? 'mixed' : own[0]?.what}` }, badge);
      mark.style.left = `${left}px`;
      return mark;
    }),
  );
}
