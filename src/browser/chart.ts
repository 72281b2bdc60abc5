import uPlot from 'uplot';
import { valueText } from '../analysis/value-text.ts';
import { clamp } from '../base/numbers.ts';
import type { Chart, View } from '../render/html/page-data.ts';
import { drawMarks } from './chart-marks.ts';
import { plotOf } from './chart-options.ts';
import { element, remark } from './dom.ts';

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

function pointText({ dates, values, sessions, unit, isByPeriod }: Chart, at: number): string {
  const count = sessions[at] ?? 0;
  if (count === 0) return `${dates[at]}: no sessions`;
  const basis = isByPeriod || count > 1 ? ` over ${count} session${count === 1 ? '' : 's'}` : '';
  return `${dates[at]}: ${valueText(values[at] ?? null, unit)}${basis}`;
}

/** `signal` ends it, once its view is replaced. */
function mount(
  holder: HTMLElement,
  readout: HTMLElement,
  chart: Chart,
  changes: View['changes'],
  signal: AbortSignal,
): void {
  const { options, data } = plotOf(chart);
  const marks = element('div', { class: 'marks' });
  const tell = ({ cursor: { idx } }: uPlot): void =>
    readout.replaceChildren(typeof idx === 'number' ? pointText(chart, idx) : '');
  const size = (): { width: number; height: number } => ({ width: holder.clientWidth, height: holder.clientHeight });
  const hooks = { setCursor: [tell], draw: [(drawn: uPlot) => drawMarks(drawn, marks, chart, changes)] };
  const plot = new uPlot({ ...options, ...size(), hooks }, data, holder);
  plot.over.append(marks);
  holder.addEventListener('keydown', (event) => {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const last = chart.dates.length - 1;
    plot.setCursor({ left: plot.valToPos(clamp((plot.cursor.idx ?? last + 1) + step, 0, last), 'x'), top: 1 });
  });
  const observer = new ResizeObserver(() => plot.setSize(size()));
  observer.observe(holder);
  addEventListener('themechange', () => plot.redraw(false, true), { signal });
  signal.addEventListener('abort', () => {
    observer.disconnect();
    plot.destroy();
  });
}

export function chartFigure(
  chart: Chart,
  changes: View['changes'],
  level: 'h2' | 'h3',
  signal: AbortSignal,
): HTMLElement {
  const label = `${chart.title}, a chart. The left and right arrow keys read out its points.`;
  const holder =
    chart.dates.length > 0 && element('div', { class: 'plot', tabindex: '0', role: 'group', 'aria-label': label });
  const readout = element('p', { class: 'readout', 'aria-live': 'polite' });
  // It can be measured only once it is in the page.
  if (holder) queueMicrotask(() => mount(holder, readout, chart, changes, signal));
  const caption = element(
    'div',
    { class: 'caption' },
    element(level, {}, chart.title),
    element('span', { class: 'pill' }, chart.status),
  );
  return element('div', { class: 'chart' }, caption, remark(chart.summary), holder, readout);
}
