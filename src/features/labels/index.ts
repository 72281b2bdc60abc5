export type { ClassifyOptions } from './classify.ts';
export { type Evaluation, evaluateSignals } from './evaluate.ts';
export { type LabelOptions, type LabelResult, type LabelTarget, labelMessage, removeLabel } from './label.ts';
export { type BoundaryResult, labelBoundary, removeBoundaryLabel } from './label-boundary.ts';
export { type ListedMessage, type ListSignalsOptions, listSignals, type SignalList } from './list-signals.ts';
