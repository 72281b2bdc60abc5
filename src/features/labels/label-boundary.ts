import { undoForgetText } from '../../analysis/suggested-commands.ts';
import { UserError } from '../../base/errors.ts';
import { BOUNDARY_LABELS, type BoundaryLabel } from '../../signals/signal.ts';
import type { StoredBoundary } from '../../store/boundary-table.ts';
import { findMessage } from './find-message.ts';
import { findLabelledId, type LabelOptions, withLabelWorkspace } from './label.ts';

export interface BoundaryResult {
  label: StoredBoundary;
  /** How the message was read before. */
  was: BoundaryLabel;
}

/** Says whether a message starts a task. It takes a message id, an id prefix or `file:line`. */
export async function labelBoundary(
  target: string,
  boundary: BoundaryLabel,
  options: LabelOptions = {},
): Promise<BoundaryResult> {
  if (!BOUNDARY_LABELS.includes(boundary))
    throw new UserError(`"${boundary}" is not a boundary; choose from ${BOUNDARY_LABELS.join(', ')}`);
  return withLabelWorkspace(options, async (workspace) => {
    const message = await findMessage(target, options.paths ?? [], workspace);
    if (workspace.store.isForgotten(message))
      throw new UserError(`${target}: its session is forgotten; ${undoForgetText(message.source, workspace.cwd)}`);
    if (message.boundary === null)
      throw new UserError(
        `${target}: its session was stored by obs 0.1.0 as finished tasks, which only its transcript can split again; score ${message.source} first if you still have it`,
      );
    const label = { id: message.id, session_key: message.session_key, boundary, labelled_at: new Date().toISOString() };
    workspace.store.boundaries.save(label);
    return { label, was: message.boundary };
  });
}

/** Returns the removed label, or an empty list if the message had none. */
export function removeBoundaryLabel(target: string, options: LabelOptions = {}): Promise<StoredBoundary[]> {
  return withLabelWorkspace(options, async (workspace) => {
    const wanted = await findLabelledId(target, options, workspace);
    return workspace.store.boundaries.remove(({ id }) => id === wanted);
  });
}
