import { resolve } from 'node:path';
import { digest } from '../base/digest.ts';
import { excerpt } from '../base/excerpt.ts';
import { dataFolder } from '../config/locations.ts';
import { readUserFile } from '../config/user-file.ts';
import { checkLinks } from '../config/write-guard.ts';
import { reviewQuestion } from '../endpoint/lesson-questions.ts';
import { screened } from '../endpoint/openai-embedder.ts';
import { decision } from '../failures/history.ts';
import { isText, linesOf } from '../rules/rules-text.ts';
import type { Suggestion } from '../rules/suggestion.ts';
import { withCorpus } from '../store/failure-corpus.ts';
import { askEach, chatOf, type Prepared, sendingOf } from './ask-each.ts';
import type { Plan } from './suggest.ts';
import type { CommonOptions } from './workspace.ts';

const MOST_LINES_SENT = 80;
const LINE_LENGTH = 300;
const MOST_RISKS = 3;

/** Asks what each new rule could break. An answer holds until the rule, the file or the model changes. */
export async function prepareRuleReviews(
  { file, suggestions }: Plan,
  options: CommonOptions,
): Promise<Prepared<Suggestion[]>> {
  const chat = chatOf(options);
  const folder = dataFolder(options.env ?? process.env);
  // The file's lines are sent, so a link must not lead to some other file of the user's.
  checkLinks(file, { env: options.env ?? process.env, cwd: resolve(options.cwd ?? '.') });
  const lines = linesOf(readUserFile(file) ?? '').filter(isText);
  const related = new Set(suggestions.flatMap((each) => each.related.map(({ line }) => line)));
  const chosen = lines
    .sort((a, b) => Number(related.has(b.number)) - Number(related.has(a.number)))
    .slice(0, MOST_LINES_SENT);
  const existing = (await screened(chosen.map(({ text }) => text))).map((text) => excerpt(text, LINE_LENGTH));
  const added = suggestions.filter(({ status }) => status === 'new');
  const rules = await screened(added.map(({ rule }) => rule ?? ''));
  const requests = added.map((suggestion, at) => ({
    suggestion,
    asked: digest(chat.model, rules[at] ?? '', ...existing.toSorted()),
    question: reviewQuestion(rules[at] ?? '', suggestion.reason, existing),
  }));
  const stored = withCorpus(folder, 'read', ({ decisions }) => decisions.all());
  const reviews = new Map(
    stored.flatMap((each) => (each.verb === 'review' ? [[each.asked, each.risks] as const] : [])),
  );
  const open = requests.filter(({ asked }) => !reviews.has(asked));
  return {
    sending: sendingOf(
      chat,
      open.length > 0 ? [...existing, ...rules] : [],
      open.map(({ question }) => question),
    ),
    async run(onProgress): Promise<Suggestion[]> {
      await askEach(
        chat,
        open,
        {
          noun: 'review',
          activity: 'Reviewing rules',
          question: ({ question }) => question,
          keep({ suggestion: { pattern }, asked }, answer): void {
            const risks = answer.risks.slice(0, MOST_RISKS).map((risk) => excerpt(risk, LINE_LENGTH));
            reviews.set(asked, risks);
            withCorpus(folder, 'write', ({ decisions }) =>
              decisions.addNew([decision({ verb: 'review', pattern, asked, model: chat.model, risks })]),
            );
          },
        },
        onProgress,
      );
      return suggestions.map((suggestion) => {
        const risks = reviews.get(requests.find((each) => each.suggestion === suggestion)?.asked ?? '');
        return risks ? { ...suggestion, review: { model: chat.model, risks } } : suggestion;
      });
    },
  };
}
