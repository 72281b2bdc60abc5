import { addDays } from '../analysis/window.ts';
import { newRecord } from '../base/digest.ts';
import { UserError } from '../base/errors.ts';
import { shortened } from '../base/excerpt.ts';
import { nearestFolderWith } from '../config/locations.ts';
import { screened } from '../endpoint/openai-embedder.ts';
import { placeOf } from '../failures/capture.ts';
import { type ShownEntry, shownEntry } from '../failures/patterns.ts';
import { lowRatingEntry, type RatingAverages, recentRatings } from '../failures/ratings.ts';
import { ownSentences } from '../lessons/own-sentences.ts';
import { type Entry, inFolder, newEntry, type Rating, type Whereabouts } from '../lessons/records.ts';
import { type Teaching, teachingsIn } from '../lessons/teaching.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { withCorpus } from '../store/failure-corpus.ts';
import { findInputs } from './inputs.ts';
import { findSession } from './lookup.ts';
import { lastSession } from './newest.ts';
import { type CommonOptions, type Workspace, withBuiltinEmbedder, withWorkspace } from './workspace.ts';

export interface JournalOptions extends CommonOptions {
  /** An id or a path. By default, this project's newest session if it has only just ended. */
  session?: string;
}

export interface Rated {
  rating: Rating;
  /** The rating was low, and is an entry of the failure corpus under the same id. */
  is_failure: boolean;
  averages: RatingAverages;
}

const RECENT_MS = 12 * 3_600_000;
const NOTE_LENGTH = 2000;

type Place = Whereabouts & Pick<Entry, 'file' | 'line'>;

/** This project's newest session, if it has only just ended. */
export async function recentSession(workspace: Workspace): Promise<SessionMetrics | null> {
  const inputs = await findInputs([], workspace);
  const newest = await lastSession(inputs, { anyProject: false }, workspace, []).catch((error: unknown) => {
    if (error instanceof UserError) return null;
    throw error;
  });
  const session = newest?.metrics;
  const isUsable = session && !workspace.store.isForgotten(session);
  return isUsable && Date.now() - Date.parse(session.ended_at) < RECENT_MS ? session : null;
}

async function placeFor(reference: string | undefined, workspace: Workspace): Promise<Place> {
  const found = reference === undefined ? await recentSession(workspace) : await findSession(reference, workspace);
  if (found) {
    const session = workspace.view(found);
    const { at: _at, session_end: _end, ...place } = placeOf(session, session.task_metrics.at(-1));
    return place;
  }
  const place = inFolder(nearestFolderWith('.git', workspace.cwd));
  return { ...place, project: workspace.projects.nameOf(place), file: null, line: null };
}

export function withPlace<Result>(
  options: JournalOptions,
  use: (place: Place, folder: string) => Promise<Result>,
): Promise<Result> {
  return withWorkspace(withBuiltinEmbedder(options), 'cache', async (workspace) =>
    use(await placeFor(options.session, workspace), workspace.store.folder),
  );
}

async function noteOf(text: string): Promise<{ text: string; teachings: Teaching[] }> {
  const [safe = '', ...sentences] = await screened([text, ...ownSentences(text)]);
  // A note is about a failure, so the whole of a sentence that gives no order still says what it was.
  const teachings = teachingsIn(sentences, '', 'complaint');
  const whole = sentences
    .slice(0, 1)
    .map((sentence) => ({ sentence, lesson: null, instruction: { order: sentence, force: 'account' } }) as const);
  return { text: shortened(safe, NOTE_LENGTH), teachings: teachings.length > 0 ? teachings : whole };
}

/** Records the user's own verdict, from 1 to 10. */
export async function rate(value: number, note: string = '', options: JournalOptions = {}): Promise<Rated> {
  if (!Number.isInteger(value) || value < 1 || value > 10)
    throw new UserError(`a rating is a whole number from 1 to 10, not ${value}`);
  const { text, teachings } = await noteOf(note);
  return withPlace(options, async ({ file, line, ...whereabouts }, folder) => {
    const rating = { ...newRecord(), value, note: text || null, ...whereabouts };
    const entry = lowRatingEntry(rating);
    return withCorpus(folder, 'write', ({ ratings, entries }) => {
      ratings.addNew([rating]);
      if (entry) entries.addNew([{ ...entry, file, line, teachings }]);
      return { rating, is_failure: entry !== null, averages: recentRatings(ratings.all(), addDays(Date.now(), 1)) };
    });
  });
}

/** Adds to the agent's journal, which is never edited. */
export async function reflect(what: string, options: JournalOptions & { cause?: string } = {}): Promise<ShownEntry> {
  const [fault, cause] = [await noteOf(what), await noteOf(options.cause ?? '')];
  if (fault.text === '') throw new UserError('say what went wrong');
  return withPlace(options, async (place, folder) => {
    const entry = newEntry({
      ...newRecord(),
      ...place,
      source: 'reflection',
      severity: 'medium',
      text: fault.text,
      cause: cause.text || null,
      teachings: [...fault.teachings, ...cause.teachings],
    });
    withCorpus(folder, 'write', ({ entries }) => entries.addNew([entry]));
    return shownEntry(entry);
  });
}
