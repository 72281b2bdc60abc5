import { readFileSync } from 'node:fs';
import { excerpt } from '../../../base/excerpt.ts';
import { BuiltinEmbedder } from '../../../embedding/builtin.ts';
import { COMMON_LESSONS } from '../../../lessons/common-lessons.ts';
import { compileLessons, type MessageTone, messageTeachings, toneOf } from '../../../lessons/teaching.ts';
import { userSentences } from '../../../lessons/user-sentences.ts';
import { startJobs } from '../../../scan/start-jobs.ts';
import { fittedClassifier } from '../../../signals/fitted-classifier.ts';
import { decodeModel } from '../../../signals/model.ts';
import { MESSAGE_LENGTH } from '../../../signals/signal.ts';
import { hasRecentResponse } from '../../../sources/claude-code/latest.ts';
import { typedText } from '../../../sources/claude-code/user-text.ts';
import { CLASSIFIER_FILE, RARITY_FILE } from '../../../workspace/model-files.ts';
import { matchKnownPatterns, patternNudge } from '../compute/known-patterns.ts';
import type { Nudge } from '../compute/nudges.ts';
import type { HookContext } from './context.ts';
import { cachedPatterns } from './pattern-list.ts';
import { streakFile } from './streak.ts';

/** A session's first message cannot be a complaint about the agent, even if it reports a problem. */
async function toneOfPrompt(text: string, transcript: string | null, embedder: BuiltinEmbedder): Promise<MessageTone> {
  if (transcript === null || !hasRecentResponse(transcript)) return 'request';
  const classifier = fittedClassifier(decodeModel(readFileSync(CLASSIFIER_FILE)), embedder);
  return toneOf((await classifier.classify([{ text, first: false, previousReply: '' }]))[0]);
}

export async function nudgesAfterPrompt(context: HookContext): Promise<Nudge[]> {
  const { payload, env } = context;
  streakFile(context).remove();
  const text = typedText(payload.prompt ?? '');
  const listed = cachedPatterns(context);
  if (text === null || listed?.length === 0) return [];

  const embedder = new BuiltinEmbedder(readFileSync(RARITY_FILE));
  const tone = await toneOfPrompt(text, payload.transcript, embedder);
  const lessons = COMMON_LESSONS.filter(({ id }) => listed?.some((pattern) => pattern.lessons.includes(id)) ?? true);
  const teachings = messageTeachings(userSentences(text), excerpt(text, MESSAGE_LENGTH), tone, compileLessons(lessons));
  if (teachings.length === 0) return [];

  if (listed === null)
    await startJobs({ during: 'UserPromptSubmit', cwd: payload.cwd, listsPatterns: true }, true, env);
  const known = listed ?? cachedPatterns(context) ?? [];
  return matchKnownPatterns(teachings, known, (word) => embedder.rarityOf(word)).map(patternNudge);
}
