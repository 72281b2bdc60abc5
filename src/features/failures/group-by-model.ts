import { lessonQuestion } from '../../endpoint/lesson-questions.ts';
import { redactForSending } from '../../endpoint/openai-embedder.ts';
import { DecisionHistory } from '../../lessons/decision-history.ts';
import type { ReportOptions } from '../../query/report.ts';
import { withCorpus } from '../../store/failure-corpus.ts';
import { askEach, openChatModel, type PreparedRequests, summariseSend } from '../../workspace/ask-each.ts';
import { applyAssignment, knownLessons } from './compute/assignment.ts';
import { ungroupedEntries, withFailures } from './list.ts';

export interface ModelGrouping {
  assigned: number;
  without_lesson: number;
  unanswered: number;
}

const DEFAULT_LIMIT = 200;
/** How many of the lessons that the model created in this run are included in later requests. */
const MAX_NEW_LESSONS_SHOWN = 60;

/** Each entry is sent only once, because the answer is stored with it. */
export async function prepareModelGrouping(
  options: ReportOptions & { limit?: number },
): Promise<PreparedRequests<ModelGrouping> & { ungrouped: number }> {
  const chat = openChatModel(options);
  const { ungrouped, lessons } = await withFailures(options, (corpus) => ({
    ungrouped: ungroupedEntries(corpus),
    lessons: knownLessons(corpus.patterns),
  }));
  const entries = ungrouped.slice(-(options.limit ?? DEFAULT_LIMIT));
  // Stored text is already redacted, but a metrics file may come from elsewhere.
  const texts = await redactForSending(
    entries.map(({ text, cause }) => (cause === null ? text : `${text} Cause: ${cause}`)),
  );
  const titles = await redactForSending(lessons.map(({ title }) => title));
  const known = lessons.map(({ id }, at) => ({ id, title: titles[at] ?? '' }));
  const requests = entries.map(({ id }, at) => ({ id, text: texts[at] ?? '' }));

  const run: PreparedRequests<ModelGrouping>['run'] = async (onProgress) => {
    chat.endpoint.check();
    const folder = await withFailures({ ...options, scan: false, forceWrite: true }, (_, { store }) => store.folder);
    const result = { assigned: 0, without_lesson: 0 };
    const newLessons: typeof known = [];
    const unanswered = await askEach(
      chat,
      requests,
      {
        noun: 'answer',
        activity: 'Grouping entries',
        question: ({ text }) => lessonQuestion(text, [...known, ...newLessons.slice(-MAX_NEW_LESSONS_SHOWN)]),
        async save({ id }, { kind, lesson, pattern }): Promise<void> {
          const [safe] = await redactForSending([lesson ?? '']);
          const assignment = kind === 'bug' ? { kind } : { kind, lesson: safe, pattern };
          withCorpus(folder, 'write', (tables) => {
            for (const entry of tables.entries.withIds([id])) {
              const outcome = applyAssignment(
                entry,
                assignment,
                chat.model,
                new DecisionHistory(tables.decisions.all()),
              );
              tables.entries.save([outcome.entry]);
              result[outcome.pattern === null ? 'without_lesson' : 'assigned']++;
              if (outcome.nameDecision?.verb !== 'name') continue;
              tables.decisions.addNew([outcome.nameDecision]);
              newLessons.push({ id: outcome.nameDecision.pattern, title: outcome.nameDecision.title });
            }
          });
        },
      },
      onProgress,
    );
    return { ...result, unanswered };
  };
  const questions = requests.map(({ text }) => lessonQuestion(text, known));
  return { sending: summariseSend(chat, texts, questions), ungrouped: ungrouped.length, run };
}
