import { describe, expect, it } from 'vitest';
import { splitTypedAndPasted } from '../../src/signals/message-parts.ts';
import { goodSession, metricsOf } from '../support/scoring.ts';

const MAIL = 'This is still broken!! I told you twice already, my export failed. Why do you keep ignoring me?';
const [START, END] = ['Next, turn this customer mail', 'into a ticket in docs/tickets.md'];

describe.each([
  ['a mail', `\`\`\`\n${MAIL}\n\`\`\``],
  ['a mail with shorter fences in it', `\`\`\`\`\n${MAIL}\n\`\`\`\n${MAIL}\n\`\`\`\n${MAIL}\n\`\`\`\n\`\`\`\``],
  ['a mail with another kind of fence in it', `\`\`\`\n"""\n${MAIL}\n\`\`\``],
  ['a very long mail', `\`\`\`\n${`${MAIL}\n`.repeat(2000)}\`\`\``],
])('%s in a fenced block', (_, block) => {
  it.each([
    ['after', [`${START} ${END}`, block]],
    ['before', [block, `${START} ${END}`]],
    ['between', [START, block, END]],
    ['on both sides of', [block, `${START} ${END}`, block]],
  ])('is quoted when it comes %s the typed words', async (_, parts) => {
    const text = parts.join('\n\n');
    expect(splitTypedAndPasted(text).sentences.flat().join(' ')).toBe(
      'next turn this customer mail into a ticket in xcode',
    );
    const { task_metrics } = await metricsOf(goodSession('one').user(text).edit('docs/tickets.md').say('Done.'));
    expect(task_metrics.map((task) => task.pushback_count)).toEqual([0, 0]);
  });
});
