import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { sessionsOf } from '../../analysis/distinct-tasks.ts';
import { digestOf, type SessionDigest } from '../../autonomy/session-digest.ts';
import { digest } from '../../base/digest.ts';
import { causeOf, type FileProblem, UserError } from '../../base/errors.ts';
import { outOf, plural, withCommas } from '../../base/excerpt.ts';
import { looksLikePath } from '../../base/path.ts';
import type { Question } from '../../endpoint/chat.ts';
import { gradeQuestion, type Judgement } from '../../endpoint/grade-question.ts';
import { screened } from '../../endpoint/openai-embedder.ts';
import { idsOf, responsesIn } from '../../metrics/billing.ts';
import { type Grading, markPlace, newestMarks } from '../../metrics/marks.ts';
import type { SessionMetrics } from '../../metrics/schema.ts';
import type { Grade } from '../../scoring/grade.ts';
import { responsesOf, type SessionEvent } from '../../session/session.ts';
import type { Chat } from '../ask-each.ts';
import { findInputs } from '../inputs.ts';
import { remainingTranscripts } from '../lookup.ts';
import { newestSession } from '../newest.ts';
import { wholeSession } from '../receipt.ts';
import { type Completeness, type ReportOptions, withSelection } from '../report.ts';
import { type Workspace, withWorkspace } from '../workspace.ts';
import { categoriesOf, marksOf } from './episodes.ts';

export interface GradeOptions extends ReportOptions {
  /** Sessions' ids, or paths. With none, the newest stored sessions. */
  paths?: string[];
  /** Only this project's newest session. */
  last?: boolean;
  /** The most sessions, newest first: by default 10 from the store, and all that were named. */
  limit?: number;
  /** A file of standing goals. */
  goals?: string;
}

/** One session, ready for the judge. */
export interface Case {
  about: Pick<SessionMetrics, 'session_id' | 'project' | 'source'> & { fitness: number | null };
  /** What its grading will say, whatever the answer. */
  record: Omit<Grading, 'id' | 'at' | 'grade' | 'cost'>;
  digest: SessionDigest;
  question: Question<Judgement>;
  /** An earlier answer, and whether that is the session's newest grade. */
  known: Grade | null;
  isCurrent: boolean;
  /** Why it cannot be graded. */
  obstacle: string | null;
}

export interface Cases extends Completeness {
  cases: Case[];
}

const DEFAULT_LIMIT = 10;
const LONGEST_GOALS = 8000;

async function goalsIn(path: string, cwd: string): Promise<string> {
  const content = await readFile(resolve(cwd, path)).catch((error: unknown) => {
    throw new UserError(`${path}: ${causeOf(error)}`);
  });
  if (!isUtf8(content) || content.includes(0)) throw new UserError(`${path}: not UTF-8 text; save it as UTF-8`);
  const [goals = ''] = await screened([new TextDecoder().decode(content)]);
  if (goals === '') throw new UserError(`${path}: the file of goals is empty`);
  if (goals.length > LONGEST_GOALS)
    throw new UserError(
      `${path}: the goals go with every request, so keep them under ${withCommas(LONGEST_GOALS)} characters`,
    );
  return goals;
}

/** Empty where the transcript is gone, or holds another run by now. */
function eventsOf(metrics: SessionMetrics): SessionEvent[] {
  const [transcript] = remainingTranscripts([metrics]);
  if (!transcript) return [];
  const { events } = transcript.format.read(transcript.path, transcript.companions, { part: transcript.part?.id });
  const own = new Set(responsesIn(metrics).flatMap(idsOf));
  return responsesOf(events).some(({ id }) => own.has(id)) ? events : [];
}

function obstacleTo(metrics: SessionMetrics, { store }: Workspace): string | null {
  if (store.isForgotten(metrics.session_key)) return 'it was forgotten';
  const hasText = metrics.task_metrics.some(
    ({ user_intent, execution_trace }) => user_intent !== '' || execution_trace.some(({ description }) => description),
  );
  return hasText ? null : 'its metrics hold no text to judge';
}

function caseMaker(chat: Chat, goals: string | null, workspace: Workspace): (found: SessionMetrics) => Promise<Case> {
  const marks = marksOf(workspace);
  const categories = categoriesOf(workspace, marks);
  const graded = marks.gradings.filter(({ grade }) => grade !== null);
  const answers = new Map<string, Grading>(graded.map((each) => [each.asked, each]));
  return async (found) => {
    const metrics = workspace.view(workspace.store.withoutForgotten(found));
    const events = eventsOf(metrics);
    const session = await digestOf(metrics, events, workspace.settings.digest_characters, screened);
    const question = gradeQuestion(session, goals, categories);
    // The categories are left out, or each new tag would have every session paid for again.
    const brief = digest(chat.endpoint.url, chat.model, question.instructions, goals);
    const record = { ...markPlace(metrics), judge: chat.model, brief, asked: digest(brief, JSON.stringify(session)) };
    const newest = newestMarks(graded, [metrics]).get(metrics);
    const isOfSameWork = newest?.brief === brief && newest.last_response === record.last_response;
    // A grade that was given on the whole transcript is better than one on what is left of it.
    const earlier = events.length === 0 && isOfSameWork ? newest : answers.get(record.asked);
    const { session_id, project, source, session_average_fitness: fitness } = metrics;
    const obstacle = obstacleTo(metrics, workspace);
    return {
      about: { session_id, project, source, fitness },
      record,
      digest: session,
      question,
      known: obstacle === null ? (earlier?.grade ?? null) : null,
      isCurrent: isOfSameWork && earlier?.asked === newest.asked,
      obstacle,
    };
  };
}

interface Found {
  path: string;
  load(): SessionMetrics | Promise<SessionMetrics>;
}

/** Nothing is sent. */
export async function casesFor(chat: Chat, given: GradeOptions): Promise<Cases> {
  const { paths: references = [], last, cwd = '.' } = given;
  const goals = given.goals === undefined ? null : await goalsIn(given.goals, cwd);
  const isPath = (reference: string): boolean => looksLikePath(reference) || existsSync(resolve(cwd, reference));
  const [paths, ids] = [references.filter(isPath), references.filter((each) => !isPath(each))];
  const limit = given.limit ?? (references.length > 0 ? Number.POSITIVE_INFINITY : DEFAULT_LIMIT);
  // Finding sessions may take scoring them, and nothing is to be sent before the user is told.
  const options = { ...given, paths, settings: { ...given.settings, embedder: 'builtin' } } as const;

  const build = async (
    found: Found[],
    errors: FileProblem[],
    complete: boolean,
    workspace: Workspace,
  ): Promise<Cases> => {
    const caseOf = caseMaker(chat, goals, workspace);
    const named = ids.map((id): Found => ({ path: id, load: () => wholeSession(id, workspace) }));
    const cases = new Map<string, Case>();
    const failed: FileProblem[] = [];
    for (const { path, load } of [...named, ...found].slice(0, limit)) {
      try {
        const each = await caseOf(await load());
        cases.set(JSON.stringify(each.record), each);
      } catch (error) {
        failed.push({ path, message: causeOf(error).replace(`${path}: `, '') });
      }
    }
    const stored = new Set<string | null>(workspace.store.outlines().map(({ key }) => key));
    const unstored = [...cases.values()].filter(
      ({ record, obstacle }) => obstacle === null && !stored.has(record.session_key),
    );
    const available = named.length + found.length;
    const notes = [
      available > limit && `These are the newest ${outOf(limit, available)}; --limit sets how many.`,
      unstored.length > 0 &&
        `The store lacks ${plural(unstored.length, 'session')}: a grade counts in reports once "obs score" has added its session.`,
    ];
    return {
      cases: [...cases.values()],
      notes: notes.filter((note) => note !== false),
      errors: [...errors, ...failed],
      complete: complete && failed.length === 0,
    };
  };

  if (!last && (paths.length > 0 || ids.length === 0))
    return withSelection(options, 'all history', ({ current, originOf, errors, complete }, workspace) => {
      const newestFirst = sessionsOf(current.toReversed());
      return build(
        newestFirst.map((each) => ({ path: each.source, load: originOf(each).load })),
        errors,
        complete,
        workspace,
      );
    });
  return withWorkspace(options, 'read', async (workspace) => {
    if (!last) return build([], [], true, workspace);
    const { transcripts, problems } = await findInputs(paths, workspace);
    const { transcript, metrics } = await newestSession(transcripts, paths.length > 0, workspace, problems);
    return build([{ path: transcript.path, load: () => metrics as SessionMetrics }], [], true, workspace);
  });
}
