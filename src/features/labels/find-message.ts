import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { tasksInSession } from '../../analysis/distinct-tasks.ts';
import { actionLine, SuggestedCommands } from '../../analysis/suggested-commands.ts';
import { UserError } from '../../base/errors.ts';
import { plural } from '../../base/excerpt.ts';
import { matchesIdOrPrefix } from '../../base/id-prefix.ts';
import type { SessionSummary } from '../../metrics/schema.ts';
import { collectSessions } from '../../query/collect.ts';
import { loadSessionAtPath } from '../../query/lookup.ts';
import type { SessionFilter } from '../../store/index/select.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type ClassifiedMessage, listTaskMessages } from './compute/messages.ts';

const FILE_AND_LINE_REGEX = /^(.+):(\d+)$/;

function listSessionMessages(sessions: SessionSummary[]): ClassifiedMessage[] {
  return listTaskMessages(sessions.flatMap(tasksInSession));
}

function loadStoredSessions(filter: SessionFilter, { store, projects }: Workspace): SessionSummary[] {
  return store.sessions(filter).map((session) => projects.withName(session));
}

function listCommand(paths: string[], { cwd }: Workspace): string | null {
  return new SuggestedCommands({ paths }, cwd).report('signals list');
}

async function findMessageAtLine(file: string, line: number, workspace: Workspace): Promise<ClassifiedMessage> {
  const path = resolve(workspace.cwd, file);
  // Prefer the transcript, because it may have been rewritten since it was stored.
  const sessions = existsSync(path)
    ? [workspace.view(await loadSessionAtPath(path, workspace))]
    : loadStoredSessions({ sources: [path] }, workspace);
  if (sessions.length === 0) throw new UserError(`${path}: no such file, and no stored session comes from it`);
  const message = listSessionMessages(sessions).find((each) => each.line === line);
  if (message) return message;
  throw new UserError(
    actionLine({
      text: `${path}:${line}: this line is not a user message that follows an agent's reply; see the list of those`,
      command: listCommand(existsSync(path) ? [path] : [], workspace),
    }),
  );
}

/** Finds a message by id, id prefix or `file:line`. If paths are given, an id is searched for only there. */
export async function findMessage(
  reference: string,
  paths: string[],
  workspace: Workspace,
): Promise<ClassifiedMessage> {
  const [, file, line] = FILE_AND_LINE_REGEX.exec(reference) ?? [];
  if (file) return findMessageAtLine(file, Number(line), workspace);

  const isWanted = ({ id }: { id: string }): boolean => matchesIdOrPrefix(id, reference);
  const withMessage = paths.length > 0 ? [] : loadStoredSessions({ message: reference }, workspace);
  const { sessions, errors } =
    withMessage.length > 0 ? { sessions: withMessage, errors: [] } : await collectSessions(paths, {}, workspace);
  const [message, ...others] = listSessionMessages(sessions).filter(isWanted);
  if (message && others.length === 0) return message;
  if (message)
    throw new UserError(`${reference}: matches ${plural(1 + others.length, 'message')}; give more of the id`);
  if (paths.length > 0 && errors[0]) throw new UserError(`${errors[0].path}: ${errors[0].message}`);
  throw new UserError(
    actionLine({
      text: `${reference}: no message has this id. --from reads unstored transcripts, and --text labels any wording; see the ids`,
      command: listCommand(paths, workspace),
    }),
  );
}
