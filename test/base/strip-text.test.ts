import { expect, it } from 'vitest';
import { stripText } from '../../src/base/strip-text.ts';

const result = {
  count: 2,
  best: null,
  rows: [
    { text: 'a', file: '/x/y', notes: ['n'] },
    { text: 'b', file: null },
  ],
};
const fields = { best: { text: '' }, rows: { text: '', file: (path) => path.slice(-1), notes: [] } };

it('replaces the listed fields, and leaves null and absent ones as they are', () => {
  expect(stripText(result, fields, { text: false })).toStrictEqual({
    count: 2,
    best: null,
    rows: [
      { text: '', file: 'y', notes: [] },
      { text: '', file: null },
    ],
  });
  expect(result.rows[0].text).toBe('a');
});

it('keeps the text by default', () => {
  expect(stripText(result, fields, {})).toBe(result);
});
