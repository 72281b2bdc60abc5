/** Where the reader was at a step of the history. */
interface Position {
  scroll: number;
  /** The id of the element that had the focus. */
  focus: string;
}

interface StepState extends Partial<Position> {
  step?: number;
}

/** A view is drawn some time after the address changes, which is too late for the browser to restore its position. */
export class Positions {
  private readonly byStep: Map<number | undefined, Position> = new Map();
  private shownStep: number | undefined;

  constructor() {
    history.scrollRestoration = 'manual';
    addEventListener('pagehide', () => history.replaceState({ ...history.state, scroll: scrollY }, ''));
  }

  /** Call this just before the view is replaced. */
  leave(): Position {
    const position = { scroll: scrollY, focus: document.activeElement?.id ?? '' };
    if (this.shownStep !== undefined) this.byStep.set(this.shownStep, position);
    return position;
  }

  /** Goes back to where the reader was at this step. A new step starts at its target, or else at the top. */
  arrive(main: HTMLElement, left: Position): void {
    const state: StepState = history.state ?? {};
    const isFirst = this.shownStep === undefined;
    const { scroll, focus = left.focus } = this.byStep.get(state.step) ?? state;
    this.shownStep = state.step ?? Math.random();
    history.replaceState({ step: this.shownStep }, '');
    const target = main.querySelector<HTMLElement>('.target');
    if (scroll !== undefined) scrollTo(0, scroll);
    else if (target) target.scrollIntoView();
    else scrollTo(0, 0);
    // The search field is outside the view, and keeps the focus while the reader types.
    if (document.activeElement instanceof HTMLInputElement || (isFirst && !target)) return;
    const next = (scroll === undefined && target) || document.getElementById(focus) || main.querySelector('h1');
    next?.focus({ preventScroll: true });
  }
}
