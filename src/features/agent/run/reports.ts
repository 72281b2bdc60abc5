import { type ReportCommand, reportCommand } from '../../../terminal/report-command.ts';
import { frictionReport } from '../friction.ts';
import { lessonEffects } from '../lessons.ts';
import { nextCategory } from '../next.ts';
import { renderLessonEffects, renderWatchdog } from '../view/effects.ts';
import { renderFriction } from '../view/friction.ts';
import { renderNext } from '../view/next.ts';
import { watchdog } from '../watchdog.ts';

export const next: ReportCommand = reportCommand(nextCategory, renderNext);
export const friction: ReportCommand = reportCommand(frictionReport, renderFriction);
export const selfCorrection: ReportCommand = reportCommand(watchdog, renderWatchdog);
export const lessons: ReportCommand = reportCommand(lessonEffects, renderLessonEffects);
