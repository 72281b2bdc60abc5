import type { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import * as z from 'zod';
import { UserError } from '../base/errors.ts';
import { loadSettings } from '../config/settings.ts';
import { labelBoundary, labelMessage, removeBoundaryLabel, removeLabel } from '../features/labels/index.ts';
import type { ReportOptions } from '../query/report.ts';
import type { LabelRequest } from '../render/page-data.ts';
import { BOUNDARY_LABELS, SIGNALS } from '../signals/signal.ts';
import { LABEL_PATH } from './access-control.ts';
import { requireSession } from './api.ts';
import { sessionIdParamsSchema } from './parameters.ts';

const MAX_BODY_BYTES = 4096;

const targetFields = { session: sessionIdParamsSchema.shape.id, message: z.string().regex(/^[0-9a-f]{16}$/) };
const labelRequestSchema: z.ZodType<LabelRequest> = z.union([
  z.strictObject({ ...targetFields, signal: z.enum(SIGNALS).nullable() }),
  z.strictObject({ ...targetFields, boundary: z.enum(BOUNDARY_LABELS).nullable() }),
]);

/** Nobody can judge a message that is hidden, and the `reference` profile ignores labels. */
export function canLabel({ text, settings = {} }: ReportOptions): boolean {
  return text !== false && loadSettings(settings, process.env, process.cwd()).profile === 'calibrated';
}

/** Returns how many other messages changed with it. */
async function applyLabel({ message, signal, boundary }: LabelRequest, options: ReportOptions): Promise<number> {
  if (signal) return (await labelMessage(message, signal, options)).also_changed;
  if (signal === null) await removeLabel(message, options);
  else await (boundary ? labelBoundary(message, boundary, options) : removeBoundaryLabel(message, options));
  return 0;
}

/** The server's only write. It takes only a message that the same client could read. */
export function addLabelRoute(app: Hono, serverOptions: ReportOptions): void {
  app.post(LABEL_PATH, bodyLimit({ maxSize: MAX_BODY_BYTES }), async (context) => {
    if (!canLabel(serverOptions))
      throw new HTTPException(403, {
        message: 'this server does not take labels, as it shows no text or ignores them',
      });
    const { data: request } = labelRequestSchema.safeParse(await context.req.json().catch(() => null));
    if (!request)
      throw new HTTPException(400, { message: 'give a session, a message, and either a signal or a boundary' });
    const { session } = await requireSession(request.session, serverOptions);
    const messages = session.task_metrics.flatMap(({ user_signals }) => user_signals);
    if (!messages.some(({ id, text }) => id === request.message && text !== ''))
      throw new HTTPException(404, { message: 'this session shows no message with this id' });
    const also_changed = await applyLabel(request, serverOptions).catch((error) => {
      throw error instanceof UserError ? new HTTPException(409, { message: error.message }) : error;
    });
    return context.json({ also_changed });
  });
}
