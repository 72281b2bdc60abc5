import { addDays } from '../../analysis/window.ts';
import { newIdAndTime } from '../../base/digest.ts';
import { UserError } from '../../base/errors.ts';
import { truncate } from '../../base/excerpt.ts';
import { nearestFolderWith } from '../../config/locations.ts';
import { redactForSending } from '../../endpoint/openai-embedder.ts';
import {
  createFailureEntry,
  type FailureEntry,
  type Rating,
  type TaskRef,
  taskRefForFolder,
} from '../../lessons/records.ts';
import { findTeachings, type TeachingSentence } from '../../lessons/teaching.ts';
import { extractTypedSentences } from '../../lessons/user-sentences.ts';
import type { SessionMetrics } from '../../metrics/schema.ts';
import { findSession } from '../../query/lookup.ts';
import { findInputs } from '../../scan/inputs.ts';
import { requireLastSession } from '../../scan/newest.ts';
import { withFailureTables } from '../../store/failure-corpus.ts';
import { type CommonOptions, type Workspace, withBuiltinEmbedder, withWorkspace } from '../../workspace/workspace.ts';
import { buildEntryLocation } from './compute/capture.ts';
import { type EntrySummary, summariseEntry } from './compute/patterns.ts';
import { createEntryIfLowRating, type RatingAverages, recentRatingAverages } from './compute/ratings.ts';

export interface JournalOptions extends CommonOptions {
  /** A session id or path. Defaults to this project's newest session, if it ended recently. */
  session?: string;
}

export interface RatingResult {
  rating: Rating;
  /** True if the rating was low, so it was also saved as a failure entry with the same id. */
  is_failure: boolean;
  averages: RatingAverages;
}

const MAX_RECENT_SESSION_AGE_MS = 12 * 3_600_000;
const MAX_NOTE_LENGTH = 2000;

type NoteLocation = TaskRef & Pick<FailureEntry, 'file' | 'line'>;

/** This project's newest session, if it ended recently. */
export async function findRecentSession(workspace: Workspace): Promise<SessionMetrics | null> {
  const inputs = await findInputs([], workspace);
  const newest = await requireLastSession(inputs, { anyProject: false }, workspace, []).catch((error: unknown) => {
    if (error instanceof UserError) return null;
    throw error;
  });
  const session = newest?.metrics;
  const isUsable = session && !workspace.store.isForgotten(session);
  return isUsable && Date.now() - Date.parse(session.ended_at) < MAX_RECENT_SESSION_AGE_MS ? session : null;
}

async function findNoteLocation(reference: string | undefined, workspace: Workspace): Promise<NoteLocation> {
  const found = reference === undefined ? await findRecentSession(workspace) : await findSession(reference, workspace);
  if (found) {
    const session = workspace.view(found);
    const { at: _at, session_end: _end, ...location } = buildEntryLocation(session, session.task_metrics.at(-1));
    return location;
  }
  const location = taskRefForFolder(nearestFolderWith('.git', workspace.cwd));
  return { ...workspace.projects.withName(location), file: null, line: null };
}

export function withNoteLocation<Result>(
  options: JournalOptions,
  use: (location: NoteLocation, folder: string) => Promise<Result>,
): Promise<Result> {
  return withWorkspace(withBuiltinEmbedder(options), 'cache', async (workspace) =>
    use(await findNoteLocation(options.session, workspace), workspace.store.folder),
  );
}

async function parseNote(text: string): Promise<{ text: string; teachings: TeachingSentence[] }> {
  const [safe = '', ...sentences] = await redactForSending([text, ...extractTypedSentences(text)]);
  // A note always describes a failure, so if it has no instruction, use its first sentence as the lesson.
  const teachings = findTeachings(sentences, '', 'complaint');
  const fallback = sentences
    .slice(0, 1)
    .map((sentence) => ({ sentence, lesson: null, instruction: { order: sentence, force: 'account' } }) as const);
  return { text: truncate(safe, MAX_NOTE_LENGTH), teachings: teachings.length > 0 ? teachings : fallback };
}

/** Records the user's rating, from 1 to 10. */
export async function rate(value: number, note: string = '', options: JournalOptions = {}): Promise<RatingResult> {
  if (!Number.isInteger(value) || value < 1 || value > 10)
    throw new UserError(`a rating is a whole number from 1 to 10, not ${value}`);
  const { text, teachings } = await parseNote(note);
  return withNoteLocation(options, async ({ file, line, ...taskRef }, folder) => {
    const rating = { ...newIdAndTime(), value, note: text || null, ...taskRef };
    const entry = createEntryIfLowRating(rating);
    return withFailureTables(folder, 'write', ({ ratings, entries }) => {
      ratings.addNew([rating]);
      if (entry) entries.addNew([{ ...entry, file, line, teachings }]);
      return {
        rating,
        is_failure: entry !== null,
        averages: recentRatingAverages(ratings.all(), addDays(Date.now(), 1)),
      };
    });
  });
}

/** Appends a reflection to the agent's journal. Reflections are never edited. */
export async function reflect(what: string, options: JournalOptions & { cause?: string } = {}): Promise<EntrySummary> {
  const [fault, cause] = [await parseNote(what), await parseNote(options.cause ?? '')];
  if (fault.text === '') throw new UserError('say what went wrong');
  return withNoteLocation(options, async (location, folder) => {
    const entry = createFailureEntry({
      ...newIdAndTime(),
      ...location,
      source: 'reflection',
      severity: 'medium',
      text: fault.text,
      cause: cause.text || null,
      teachings: [...fault.teachings, ...cause.teachings],
    });
    withFailureTables(folder, 'write', ({ entries }) => entries.addNew([entry]));
    return summariseEntry(entry);
  });
}
