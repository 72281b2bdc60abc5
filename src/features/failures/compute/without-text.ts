import { lastPathSegment } from '../../../base/path.ts';
import type { PatternDecision } from '../../../lessons/records.ts';
import type { EntrySummary, Pattern, PatternWithEntries } from './patterns.ts';
import { topicTitle } from './topics.ts';

export function entryWithoutText<Each extends EntrySummary>(entry: Each): Each {
  return { ...entry, text: '', cause: null, file: entry.file && lastPathSegment(entry.file) };
}

export function decisionWithoutText(decision: PatternDecision): PatternDecision {
  if (decision.verb === 'name') return { ...decision, title: '', rule: null };
  if (decision.verb === 'review') return { ...decision, risks: [] };
  return decision.verb === 'fix' ? { ...decision, cause: null, rule: null, file: null, insertion: null } : decision;
}

/** Removes transcript text. Only titles that obs generated stay; the others quote the user, a command or a vent. */
export function patternWithoutText({ pattern, lesson, topic }: PatternWithEntries): Pattern {
  const { occurrences, watch } = pattern;
  return {
    ...pattern,
    title: lesson?.title ?? (topic && !topic.commands && !topic.key.startsWith('vent ') ? topicTitle(topic) : ''),
    occurrences: occurrences.map((each) => ({
      ...entryWithoutText(each),
      quote: '',
      repeats: each.repeats.map(entryWithoutText),
    })),
    watch: watch && { ...watch, fix: { ...watch.fix, cause: null, rule: null, file: null } },
  };
}
