import { groupBy } from '../base/group.ts';
import { SECTIONS, type Section } from '../lessons/kinds.ts';
import { headingFor, type Inserted, linesOf, withRule } from './rules-text.ts';

interface NewRule {
  rule: string;
  section: Section;
}

interface Result<Each> {
  content: string;
  insertions: { suggestion: Each; inserted: Inserted }[];
}

/** Rules that go under one heading. Each after the first is the next item of the same list. */
function underOneHeading<Each extends NewRule>(content: string, [first, ...rest]: Each[]): Result<Each> {
  if (!first) return { content, insertions: [] };
  const one = withRule(content, first.rule, first.section);
  const insertions = [{ suggestion: first, inserted: one.inserted }];
  if (rest.length === 0) return { content: one.content, insertions };
  const { before, line: marker, after } = withRule(one.content, '', first.section).inserted;
  return {
    content: withRule(one.content, rest.map(({ rule }) => rule).join(before + marker), first.section).content,
    insertions: insertions.concat(
      rest.map((suggestion) => ({ suggestion, inserted: { before, line: marker + suggestion.rule, after } })),
    ),
  };
}

/** The same as `withRule` for each in turn, but the file is not read anew for each. */
export function withRules<Each extends NewRule>(original: string, rules: Each[]): Result<Each> {
  const lines = linesOf(original);
  const headings = new Map(SECTIONS.map((section) => [section, headingFor(section, lines)]));
  // A rule that suits no heading adds one, which changes where the later ones go.
  const addsHeading = rules.findIndex(({ section }) => headings.get(section) === undefined);
  const leading = addsHeading < 0 ? rules : rules.slice(0, addsHeading + 1);
  let content = original;
  const inserted = new Map<Each, Inserted>();
  const take = (result: Result<Each>): void => {
    content = result.content;
    for (const each of result.insertions) inserted.set(each.suggestion, each.inserted);
  };
  for (const own of groupBy(leading, ({ section }) => headings.get(section)).values())
    take(underOneHeading(content, own));
  if (leading.length < rules.length) take(withRules(content, rules.slice(leading.length)));
  return {
    content,
    insertions: rules.map((suggestion) => ({ suggestion, inserted: inserted.get(suggestion) as Inserted })),
  };
}
