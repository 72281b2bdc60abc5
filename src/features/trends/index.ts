export { type CompareOptions, type CompareReport, compareSessions } from './compare.ts';
export { type DriftOptions, type DriftReport, detectDrift } from './drift.ts';
