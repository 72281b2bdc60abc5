import { expect, it } from 'vitest';
import { findLastingTeachings } from '../../src/lessons/teaching.ts';
import { extractTypedSentences } from '../../src/lessons/user-sentences.ts';

function ordersIn(text: string) {
  return findLastingTeachings(extractTypedSentences(text), text, 'request').map((each) => each.instruction?.order);
}

it.each([
  'No need to apologise, just continue',
  "don't bother, it's only a prototype",
  'No more errors',
  'Not sure, use your judgement',
  '気にしないで、続けてください',
  '特に問題ないです',
  '别担心，继续',
  "Ne t'inquiète pas pour ça",
  'Make a ticket\n````\nHello\n```\nNever use the red button\n```\n````',
])('%j teaches nothing', (text) => {
  expect(ordersIn(text)).toEqual([]);
});

it('an instruction after a harmless phrase is kept', () => {
  expect(ordersIn("Don't sweat it, but never use npm")).toEqual(['never use npm']);
});
