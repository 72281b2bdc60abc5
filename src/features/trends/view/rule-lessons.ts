import { formatCountOutOf } from '../../../base/excerpt.ts';
import { type StyledText, type TerminalPage, withTone } from '../../../render/page.ts';
import type { RuleLesson } from '../rule-lessons.ts';

const MAX_LESSONS_SHOWN = 5;

function answerText({ state, since }: RuleLesson): StyledText {
  if (state === 'reopened') return withTone('bad', 'It came back:');
  if (state === 'resolved') return withTone('good', 'The rule works:');
  return withTone(
    'strong',
    since.tasks === 0 ? 'No work since the rule:' : 'Not seen since, but too early to be sure:',
  );
}

/** Says for each rule whether the lesson that it was written for still comes up. */
export function renderRuleLessons(page: TerminalPage, lessons: RuleLesson[]): void {
  for (const lesson of lessons.slice(0, MAX_LESSONS_SHOWN)) {
    const { pattern, title, date, commit, before, since } = lesson;
    page.gap();
    page.paragraph(
      [
        withTone('strong', title || `Pattern ${pattern}`),
        withTone('faint', ` (rule added ${date}, ${commit ?? 'not committed'})`),
      ],
      '',
    );
    const counts = `${formatCountOutOf(before.occurrences, before.tasks)} tasks before the rule, and ${formatCountOutOf(since.occurrences, since.tasks)} since`;
    page.paragraph([answerText(lesson), ` it came up in ${counts}.`]);
  }
  if (lessons.length > MAX_LESSONS_SHOWN)
    page.paragraph(withTone('faint', `--json has ${lessons.length - MAX_LESSONS_SHOWN} more.`));
}
