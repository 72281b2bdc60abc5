import type { Grounded } from '../failures/patterns.ts';
import { patternWithoutText } from '../failures/without-text.ts';
import type { Suggestion } from './suggestion.ts';

/** A rule stays only where obs wrote it. Any other is a person's words or an agent's command. */
export function suggestionWithoutText(suggestion: Suggestion, grounded: Grounded): Suggestion {
  const { title } = patternWithoutText(grounded);
  const isStock = title !== '' && [grounded.lesson?.rule, grounded.topic?.rule].includes(suggestion.rule);
  return { ...suggestion, title, quotes: [], ...(!isStock && suggestion.rule !== null && { rule: '', guard: null }) };
}
