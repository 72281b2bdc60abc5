import { lastPart } from '../base/path.ts';
import type { Grounded, Pattern, ShownEntry } from './patterns.ts';

function blanked<Each extends ShownEntry>(entry: Each): Each {
  return { ...entry, text: '', cause: null, file: entry.file && lastPart(entry.file) };
}

/** Only the titles that obs wrote itself stay: the others are a person's words, or an agent's command or vent. */
export function patternWithoutText({ pattern, lesson, topic }: Grounded): Pattern {
  const { occurrences, watch } = pattern;
  return {
    ...pattern,
    title: lesson?.title ?? (topic && !topic.commands && !topic.key.startsWith('vent ') ? topic.title : ''),
    occurrences: occurrences.map((each) => ({ ...blanked(each), quote: '', repeats: each.repeats.map(blanked) })),
    watch: watch && { ...watch, fix: { ...watch.fix, cause: null, rule: null, file: null } },
  };
}
