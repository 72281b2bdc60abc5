import { once } from '../../../base/once.ts';
import type { WordRarityLookup } from '../../../lessons/terms.ts';
import { RulesIndex } from './related-rules.ts';
import { parseRulesLines } from './rules-text.ts';

/** Returns a test of whether the text of a rules file has a rule, in these or nearly the same words. */
export function createRuleFinder(content: string, rarity: WordRarityLookup): (rule: string) => boolean {
  const index = once(() => new RulesIndex(parseRulesLines(content), rarity));
  return (rule) => index().has(rule);
}
