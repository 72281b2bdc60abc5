import { lastPathSegment } from '../../../base/path.ts';
import { stripText, type TextFields, type TextOption } from '../../../base/strip-text.ts';
import type { PatternDecision } from '../../../lessons/records.ts';
import type { EntrySummary, Pattern, PatternWithEntries } from './patterns.ts';
import { topicTitle } from './topics.ts';

const FIX_TEXT_FIELDS = { cause: null, rule: null, file: null };

export const ENTRY_TEXT_FIELDS = { text: '', cause: null, file: lastPathSegment } satisfies TextFields<EntrySummary>;

export const DECISION_TEXT_FIELDS: TextFields<PatternDecision> = {
  ...FIX_TEXT_FIELDS,
  title: '',
  risks: [],
  insertion: null,
};

const PATTERN_TEXT_FIELDS: TextFields<Pattern> = {
  occurrences: { ...ENTRY_TEXT_FIELDS, quote: '', repeats: ENTRY_TEXT_FIELDS },
  watch: { fix: FIX_TEXT_FIELDS },
};

/** Without text, only titles that obs generated stay. The others quote the user, a command or a vent. */
export function patternTitle({ pattern, lesson, topic }: PatternWithEntries, { text = true }: TextOption): string {
  if (text) return pattern.title;
  return lesson?.title ?? (topic && !topic.commands && !topic.key.startsWith('vent ') ? topicTitle(topic) : '');
}

/** The pattern as a command returns it. */
export function showPattern(found: PatternWithEntries, options: TextOption): Pattern {
  const { watch, ...figures } = found.pattern;
  const pattern = { ...figures, title: patternTitle(found, options), occurrences: found.occurrences(), watch };
  return stripText(pattern, PATTERN_TEXT_FIELDS, options);
}
