import { type PatternWithEntries, patternWithoutText } from '../../failures/index.ts';
import type { Suggestion } from './suggestion.ts';

/** A rule stays only where obs wrote it. Any other is a person's words or an agent's command. */
export function suggestionWithoutText(suggestion: Suggestion, source: PatternWithEntries): Suggestion {
  const { title } = patternWithoutText(source);
  const isBuiltIn = title !== '' && [source.lesson?.rule, source.topic?.rule].includes(suggestion.rule);
  return { ...suggestion, title, quotes: [], ...(!isBuiltIn && suggestion.rule !== null && { rule: '', guard: null }) };
}
