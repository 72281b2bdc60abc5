import { newRecord } from '../../base/digest.ts';
import { causeOf, EndpointError } from '../../base/errors.ts';
import { lastPart } from '../../base/path.ts';
import { dataFolder } from '../../config/locations.ts';
import { ask } from '../../endpoint/chat.ts';
import { gradeOf } from '../../endpoint/grade-question.ts';
import type { Grading } from '../../metrics/marks.ts';
import { type Grade, withoutReasons } from '../../scoring/grade.ts';
import { withMarks } from '../../store/mark-tables.ts';
import { attemptEach, type Chat, chatOf, type Prepared, type Sending, sendingOf } from '../ask-each.ts';
import { type Completeness, readingText } from '../report.ts';
import { type Case, casesFor } from './grade-cases.ts';
import type { GradeOptions } from './grade-choice.ts';

export interface GradedSession extends Partial<Omit<Grade, 'grade'>> {
  session_id: string;
  project: string | null;
  source: string;
  fitness: number | null;
  /** `cached` cost no request. */
  status: 'graded' | 'cached' | 'ungraded';
  grade: number | null;
  /** Why it is ungraded. */
  cause: string | null;
}

export interface Grades extends Completeness {
  sessions: GradedSession[];
  sending: Sending;
}

export interface PreparedGrades extends Prepared<Grades> {
  /** The result if nothing is sent. */
  unsent: Grades;
  /** What each request would hold, apart from the instructions. */
  digests: unknown[];
}

function shown(
  { about }: Case,
  status: GradedSession['status'],
  grade: Grade | null,
  cause: string | null = null,
): GradedSession {
  return { ...about, status, grade: null, cause, ...grade };
}

function withoutText(session: GradedSession): GradedSession {
  const source = lastPart(session.source);
  return session.grade === null ? { ...session, source } : { ...session, ...withoutReasons(session as Grade), source };
}

function withoutAsking(each: Case): GradedSession {
  return each.known ? shown(each, 'cached', each.known) : shown(each, 'ungraded', null, each.obstacle ?? 'not sent');
}

async function judge(each: Case, { endpoint, model }: Chat, keep: (grading: Grading) => void): Promise<GradedSession> {
  const { answer, wasRefused, cost } = await ask(endpoint, model, each.question);
  const grade = answer && (await gradeOf(answer, each.digest));
  keep({ ...newRecord(), ...each.record, grade, cost });
  if (grade) return shown(each, 'graded', grade);
  const badReply = answer
    ? 'a score came with no reason, or cited no line of the digest'
    : 'the reply did not fit the schema';
  return shown(each, 'ungraded', null, wasRefused ? 'the judge refused' : badReply);
}

/** Builds the digests, and says how much there is to send. */
export async function prepareGrades(options: GradeOptions = {}): Promise<PreparedGrades> {
  const chat = chatOf(options);
  const { cases, ...scope } = await casesFor(chat, readingText(options));
  const hasText = options.text !== false;
  const open = cases.filter(({ known, obstacle }) => !known && obstacle === null);
  const questions = open.map(({ question }) => question);
  const sending = sendingOf(
    chat,
    open.map(({ digest }) => JSON.stringify(digest)),
    questions,
  );
  const keep = (grading: Grading): void =>
    void withMarks(dataFolder(options.env ?? process.env), 'write', ({ gradings }) => gradings.addNew([grading]));
  const resultOf = (sessions: GradedSession[]): Grades => ({
    sessions: hasText ? sessions : sessions.map(withoutText),
    sending,
    ...scope,
  });
  return {
    sending,
    digests: hasText ? questions.map(({ data }) => data) : [],
    unsent: resultOf(cases.map(withoutAsking)),
    async run(onProgress): Promise<Grades> {
      // An answer that is used again has to become the session's newest.
      for (const { known, isCurrent, record } of cases)
        if (known && !isCurrent) keep({ ...newRecord(), ...record, grade: known, cost: null });
      try {
        if (open.length > 0) chat.endpoint.check();
      } catch (error) {
        throw new EndpointError(`nothing was sent: ${causeOf(error)}. With no judge, fitness stands in for the grade`);
      }
      const judged = new Map<Case, GradedSession>();
      const attempt = async (each: Case): Promise<boolean> => {
        const result = await judge(each, chat, keep);
        judged.set(each, result);
        return result.status === 'graded';
      };
      await attemptEach(open, { noun: 'grade', activity: 'Grading sessions' }, attempt, onProgress);
      return resultOf(cases.map((each) => judged.get(each) ?? withoutAsking(each)));
    },
  };
}

/** Has a chat model grade sessions. This sends a redacted digest of each one that it has not graded as it stands. */
export async function gradeSessions(options: GradeOptions = {}): Promise<Grades> {
  return (await prepareGrades(options)).run(options.onProgress);
}
