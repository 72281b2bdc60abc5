import { groupBy } from '../../../base/group.ts';
import { RULES_FILE_SECTIONS, type RulesFileSection } from '../../../lessons/kinds.ts';
import { findSectionHeading, type InsertedText, insertRule, parseRulesLines } from './rules-text.ts';

interface NewRule {
  rule: string;
  section: RulesFileSection;
}

interface InsertResult<Each> {
  content: string;
  insertions: { suggestion: Each; inserted: InsertedText }[];
}

/** Inserts the rules as consecutive items of one list. */
function insertUnderOneHeading<Each extends NewRule>(content: string, [first, ...rest]: Each[]): InsertResult<Each> {
  if (!first) return { content, insertions: [] };
  const one = insertRule(content, first.rule, first.section);
  const insertions = [{ suggestion: first, inserted: one.inserted }];
  if (rest.length === 0) return { content: one.content, insertions };
  const { before, line: marker, after } = insertRule(one.content, '', first.section).inserted;
  return {
    content: insertRule(one.content, rest.map(({ rule }) => rule).join(before + marker), first.section).content,
    insertions: insertions.concat(
      rest.map((suggestion) => ({ suggestion, inserted: { before, line: marker + suggestion.rule, after } })),
    ),
  };
}

/** Equivalent to calling `insertRule` for each rule, without parsing the file again each time. */
export function insertRules<Each extends NewRule>(original: string, rules: Each[]): InsertResult<Each> {
  const lines = parseRulesLines(original);
  const headings = new Map(RULES_FILE_SECTIONS.map((section) => [section, findSectionHeading(section, lines)]));
  // A rule with no suitable heading adds a new heading, which affects where later rules go.
  const addsHeading = rules.findIndex(({ section }) => headings.get(section) === undefined);
  const leading = addsHeading < 0 ? rules : rules.slice(0, addsHeading + 1);
  let content = original;
  const inserted = new Map<Each, InsertedText>();
  const collect = (result: InsertResult<Each>): void => {
    content = result.content;
    for (const each of result.insertions) inserted.set(each.suggestion, each.inserted);
  };
  for (const own of groupBy(leading, ({ section }) => headings.get(section)).values())
    collect(insertUnderOneHeading(content, own));
  if (leading.length < rules.length) collect(insertRules(content, rules.slice(leading.length)));
  return {
    content,
    insertions: rules.map((suggestion) => ({ suggestion, inserted: inserted.get(suggestion) as InsertedText })),
  };
}
