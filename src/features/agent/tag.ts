import { undoForgetText } from '../../analysis/suggested-commands.ts';
import { newIdAndTime } from '../../base/digest.ts';
import { UserError } from '../../base/errors.ts';
import { matchesIdOrPrefix } from '../../base/id-prefix.ts';
import { categoryNameSchema } from '../../config/agent-schema.ts';
import { type CategoryTagNote, sessionNoteIdFields } from '../../metrics/session-notes.ts';
import { findSession } from '../../query/lookup.ts';
import { detectCallingSession } from '../../sources/running-session.ts';
import { withSessionNotes } from '../../store/session-note-tables.ts';
import { type Workspace, withBuiltinEmbedder, withWorkspace } from '../../workspace/workspace.ts';
import { findRecentSession, type JournalOptions } from '../failures/index.ts';
import { knownCategories, loadSessionAnnotations } from './episodes.ts';

export interface TagResult {
  session_id: string;
  category: string | null;
  /** True if no setting or earlier tag uses this category, so it may be a typo. */
  is_new: boolean;
  /** Reports count an unstored session only if they are given its path or find its log. */
  is_stored: boolean;
}

async function findSessionToTag(
  reference: string | undefined,
  workspace: Workspace,
): Promise<Omit<CategoryTagNote, 'id' | 'at' | 'category'>> {
  const running = detectCallingSession(workspace.env);
  // gptme's environment variable holds the launcher's id, which appears in no log.
  if (running && running.agent !== 'gptme' && matchesIdOrPrefix(running.id, reference ?? running.id))
    return { session_id: running.id, session_key: null, last_response: null };
  const session =
    reference === undefined ? await findRecentSession(workspace) : await findSession(reference, workspace);
  if (!session) throw new UserError('no recent session in this project; name one with --session');
  if (workspace.store.isForgotten(session))
    throw new UserError(`${reference}: this session was forgotten; ${undoForgetText(session.source, workspace.cwd)}`);
  return sessionNoteIdFields(session);
}

/** Sets a session's category, overriding the one from the judge or the trace. Null removes the tag. */
export async function tagSession(name: string | null, options: JournalOptions = {}): Promise<TagResult> {
  const category = name?.trim().toLowerCase() ?? null;
  const problem = category === null ? undefined : categoryNameSchema.safeParse(category).error?.issues[0]?.message;
  if (problem) throw new UserError(`"${name}" is not a valid category name: ${problem}`);
  return withWorkspace(withBuiltinEmbedder(options), 'cache', async (workspace) => {
    const { store } = workspace;
    const target = await findSessionToTag(options.session, workspace);
    const is_new =
      category !== null && !knownCategories(workspace, loadSessionAnnotations(workspace)).includes(category);
    withSessionNotes(store.folder, 'write', ({ tags }) => tags.addNew([{ ...newIdAndTime(), ...target, category }]));
    const is_stored = store.hasSession(target.session_key ?? '');
    return { session_id: target.session_id, category, is_new, is_stored };
  });
}
