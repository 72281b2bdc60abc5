import { resolve } from 'node:path';
import { digestOf, type SessionDigest } from '../../autonomy/session-digest.ts';
import { digest } from '../../base/digest.ts';
import { causeOf, type FileProblem, UserError } from '../../base/errors.ts';
import { plural, withCommas } from '../../base/excerpt.ts';
import type { Question } from '../../endpoint/chat.ts';
import { gradeQuestion, type Judgement } from '../../endpoint/grade-question.ts';
import { screened } from '../../endpoint/openai-embedder.ts';
import { idsOf, responsesIn } from '../../metrics/billing.ts';
import { isForgottenEvent } from '../../metrics/forgotten-text.ts';
import { type Grading, markPlace, newestMarks } from '../../metrics/marks.ts';
import type { SessionMetrics } from '../../metrics/schema.ts';
import type { Grade } from '../../scoring/grade.ts';
import { responsesOf, type SessionEvent } from '../../session/session.ts';
import { MIB, readTextFile } from '../../sources/text-file.ts';
import type { Chat } from '../ask-each.ts';
import { remainingTranscripts } from '../lookup.ts';
import type { Completeness } from '../report.ts';
import type { Workspace } from '../workspace.ts';
import { categoriesOf, marksOf } from './episodes.ts';
import { type GradeOptions, withChosen } from './grade-choice.ts';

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

const LONGEST_GOALS = 8000;

async function goalsIn(path: string, cwd: string): Promise<string> {
  const [goals = ''] = await screened([readTextFile(resolve(cwd, path), MIB)]);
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
  if (store.isForgotten(metrics)) return 'it was forgotten';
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
    const forgotten = workspace.store.forgotten();
    const events = eventsOf(metrics).filter((event) => !isForgottenEvent(event, forgotten));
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

/** Nothing is sent. */
export async function casesFor(chat: Chat, options: GradeOptions): Promise<Cases> {
  const goals = options.goals === undefined ? null : await goalsIn(options.goals, options.cwd ?? '.');
  return withChosen(options, async ({ sessions, notes, errors, complete }, workspace) => {
    const caseOf = caseMaker(chat, goals, workspace);
    // One session can be named twice, by its id and by its path.
    const distinct = new Map<string, Case>();
    const failed: FileProblem[] = [];
    for (const { name, load } of sessions) {
      try {
        const each = await caseOf(await load());
        distinct.set(JSON.stringify(each.record), each);
      } catch (error) {
        failed.push({ path: name, message: causeOf(error).replace(`${name}: `, '') });
      }
    }
    const cases = [...distinct.values()];
    const stored = new Set<string | null>(workspace.store.outlines().map(({ key }) => key));
    const unstored = cases.filter(
      ({ record, obstacle }) => obstacle === null && !stored.has(record.session_key),
    ).length;
    const lacking = `The store lacks ${plural(unstored, 'session')}: a grade counts in reports once "obs score" has added its session.`;
    return {
      cases,
      notes: unstored > 0 ? [...notes, lacking] : notes,
      errors: [...errors, ...failed],
      complete: complete && failed.length === 0,
    };
  });
}
