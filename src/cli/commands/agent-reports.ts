import { frictionReport } from '../../pipeline/agent/friction.ts';
import { lessonEffects } from '../../pipeline/agent/lessons.ts';
import { nextCategory } from '../../pipeline/agent/next.ts';
import { watchdog } from '../../pipeline/agent/watchdog.ts';
import { renderLessonEffects, renderWatchdog } from '../../render/agent/effects.ts';
import { renderFriction } from '../../render/agent/friction.ts';
import { renderNext } from '../../render/agent/next.ts';
import { type ReportCommand, reportCommand } from '../../terminal/report-command.ts';

export const next: ReportCommand = reportCommand(nextCategory, renderNext);
export const friction: ReportCommand = reportCommand(frictionReport, renderFriction);
export const selfCorrection: ReportCommand = reportCommand(watchdog, renderWatchdog);
export const lessons: ReportCommand = reportCommand(lessonEffects, renderLessonEffects);
