export { buildServedPage } from './view/html/document.ts';
export { buildSessionDetails } from './view/html/session-details.ts';
export { buildSearchPart } from './view/html/session-list.ts';
export { createReportPartBuilder } from './view/html/view.ts';
