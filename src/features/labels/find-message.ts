import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { tasksInSession } from '../../analysis/distinct-tasks.ts';
import { actionLine, SuggestedCommands } from '../../analysis/suggested-commands.ts';
import { matchesIdOrPrefix } from '../../base/digest.ts';
import { UserError } from '../../base/errors.ts';
import { plural } from '../../base/excerpt.ts';
import type { SessionSummary } from '../../metrics/schema.ts';
import { collectSessions } from '../../query/collect.ts';
import { loadSessionAtPath } from '../../query/lookup.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type ClassifiedMessage, listTaskMessages } from './compute/messages.ts';

const FILE_AND_LINE_REGEX = /^(.+):(\d+)$/;

function listSessionMessages(sessions: SessionSummary[]): ClassifiedMessage[] {
  return listTaskMessages(sessions.flatMap(tasksInSession));
}

function listCommand(paths: string[], { cwd }: Workspace): string | null {
  return new SuggestedCommands({ paths }, cwd).report('signals list');
}

async function findMessageAtLine(
  file: string,
  line: number,
  stored: SessionSummary[],
  workspace: Workspace,
): Promise<ClassifiedMessage> {
  const path = resolve(workspace.cwd, file);
  // Prefer the transcript, because it may have been rewritten since it was stored.
  const sessions = existsSync(path)
    ? [await loadSessionAtPath(path, workspace)]
    : stored.filter(({ source }) => source === path);
  if (sessions.length === 0) throw new UserError(`${path}: no such file, and no stored session comes from it`);
  const message = listSessionMessages(sessions.map(workspace.view)).find((each) => each.line === line);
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
  const stored = workspace.store.sessions().map(({ summary }) => summary);
  const [, file, line] = FILE_AND_LINE_REGEX.exec(reference) ?? [];
  if (file) return findMessageAtLine(file, Number(line), stored, workspace);

  const isWanted = ({ id }: { id: string }): boolean => matchesIdOrPrefix(id, reference);
  const withMessage = stored.filter((session) => session.task_metrics.some((task) => task.user_signals.some(isWanted)));
  const { sessions, errors } =
    paths.length === 0 && withMessage.length > 0
      ? { sessions: withMessage.map(workspace.view), errors: [] }
      : await collectSessions(paths, {}, workspace);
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
