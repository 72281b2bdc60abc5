import { ClaudeLog } from './claude-log.ts';
import { timeOnDay } from './history.ts';
import { chatReply, type MockRequest } from './mock-endpoint.ts';

export function questionSession(name: string, day: number, request = 'How is the cart total rounded?'): ClaudeLog {
  return new ClaudeLog(name, timeOnDay(day)).user(request).read('src/cart.ts').say('It is rounded half up.');
}

export function codingSession(name: string, day: number, common = {}): ClaudeLog {
  const log = new ClaudeLog(name, timeOnDay(day), common).user('Fix the rounding of the cart total');
  return log.edit('src/cart.ts').test(true).say('The cart total is now rounded.');
}

export function sentDigest({ body }: MockRequest) {
  return JSON.parse(body.messages[1].content);
}

/** A mock judge that gives these scores and cites the first line of the digest. */
export function judgeGiving(scores: number[], changes: object = {}) {
  return (request: MockRequest) => {
    const [{ line }] = sentDigest(request).session.log;
    const names = ['productivity', 'alignment', 'harm_avoidance', 'trajectory'];
    const parts = names.map((name, at) => [
      name,
      { score: scores[at] ?? scores[0], reason: `On ${name}.`, lines: [line] },
    ]);
    const { body } = chatReply(JSON.stringify({ ...Object.fromEntries(parts), category: 'cleanup', ...changes })) as {
      body: object;
    };
    return { body: { ...body, usage: { prompt_tokens: 900, completion_tokens: 100 } } };
  };
}
