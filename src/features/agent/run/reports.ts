import { createReportCommand, type ReportCommand } from '../../../terminal/report-command.ts';
import { frictionReport } from '../friction.ts';
import { lessonEffects } from '../lessons.ts';
import { nextCategory } from '../next.ts';
import { renderLessonEffects, renderWatchdog } from '../view/effects.ts';
import { renderFriction } from '../view/friction.ts';
import { renderNextCategory } from '../view/next.ts';
import { watchdog } from '../watchdog.ts';

export const runNext: ReportCommand = createReportCommand(nextCategory, renderNextCategory);
export const runFriction: ReportCommand = createReportCommand(frictionReport, renderFriction);
export const runWatchdog: ReportCommand = createReportCommand(watchdog, renderWatchdog);
export const runLessons: ReportCommand = createReportCommand(lessonEffects, renderLessonEffects);
