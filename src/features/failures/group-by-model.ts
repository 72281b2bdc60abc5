import { buildLessonQuestion } from '../../endpoint/lesson-questions.ts';
import { redactForSending } from '../../endpoint/openai-embedder.ts';
import { DecisionHistory } from '../../lessons/decision-history.ts';
import type { ReportOptions } from '../../query/report.ts';
import { withFailureTables } from '../../store/failure-corpus.ts';
import { askModelAboutEach, openChatModel, type PreparedRequests, summariseSend } from '../../workspace/ask-each.ts';
import { applyAssignment, listAssignableLessons } from './compute/assignment.ts';
import { findUngroupedEntries, withFailureCorpus } from './list.ts';

export interface ModelGroupingCounts {
  assigned: number;
  without_lesson: number;
  unanswered: number;
}

const DEFAULT_ENTRY_LIMIT = 200;
/** How many of the lessons that the model created in this run are included in later requests. */
const MAX_NEW_LESSONS_IN_PROMPT = 60;

/** Prepares requests for a chat model to group the ungrouped entries. Answers are stored, so none is asked twice. */
export async function prepareModelGrouping(
  options: ReportOptions & { limit?: number },
): Promise<PreparedRequests<ModelGroupingCounts> & { ungrouped: number }> {
  const chat = openChatModel(options);
  const { ungrouped, lessons } = await withFailureCorpus(options, (corpus) => ({
    ungrouped: findUngroupedEntries(corpus),
    lessons: listAssignableLessons(corpus.patterns),
  }));
  const entries = ungrouped.slice(-(options.limit ?? DEFAULT_ENTRY_LIMIT));
  // Stored text is already redacted, but a metrics file may come from elsewhere.
  const texts = await redactForSending(
    entries.map(({ text, cause }) => (cause === null ? text : `${text} Cause: ${cause}`)),
  );
  const titles = await redactForSending(lessons.map(({ title }) => title));
  const known = lessons.map(({ id }, at) => ({ id, title: titles[at] ?? '' }));
  const requests = entries.map(({ id }, at) => ({ id, text: texts[at] ?? '' }));

  const run: PreparedRequests<ModelGroupingCounts>['run'] = async (onProgress) => {
    chat.endpoint.validateSettings();
    const folder = await withFailureCorpus(
      { ...options, scan: false, forceWrite: true },
      (_, { store }) => store.folder,
    );
    const result = { assigned: 0, without_lesson: 0 };
    const newLessons: typeof known = [];
    const unanswered = await askModelAboutEach(
      chat,
      requests,
      {
        noun: 'answer',
        activity: 'Grouping entries',
        question: ({ text }) => buildLessonQuestion(text, [...known, ...newLessons.slice(-MAX_NEW_LESSONS_IN_PROMPT)]),
        async save({ id }, { kind, lesson, pattern }): Promise<void> {
          const [safe] = await redactForSending([lesson ?? '']);
          const assignment = kind === 'bug' ? { kind } : { kind, lesson: safe, pattern };
          withFailureTables(folder, 'write', (tables) => {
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
  const questions = requests.map(({ text }) => buildLessonQuestion(text, known));
  return { sending: summariseSend(chat, texts, questions), ungrouped: ungrouped.length, run };
}
