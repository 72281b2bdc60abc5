import { type PatternWithEntries, patternTitle } from '../../failures/index.ts';
import type { Suggestion } from './suggestion.ts';

/** Keeps the rule only if it is built in. Any other rule quotes the user's words or the agent's commands. */
export function suggestionWithoutText(suggestion: Suggestion, source: PatternWithEntries): Suggestion {
  const title = patternTitle(source, { text: false });
  const isBuiltIn = title !== '' && [source.lesson?.rule, source.topic?.rule].includes(suggestion.rule);
  return { ...suggestion, title, quotes: [], ...(!isBuiltIn && suggestion.rule !== null && { rule: '', guard: null }) };
}
