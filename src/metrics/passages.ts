import { type Passage, promptKindOf } from '../search/matches.ts';
import { listExchangesByTask } from './exchanges.ts';
import type { SessionMetrics } from './schema.ts';

/** The texts that search covers. A sub-agent's error has the line of the step that started the sub-agent. */
export function listPassages(metrics: SessionMetrics): Passage[] {
  const passages: Passage[] = [];
  for (const [at, exchanges] of listExchangesByTask(metrics).entries()) {
    const add = (kind: Passage['kind'], line: number, text: string | undefined): void => {
      if (text) passages.push({ task: at + 1, line, kind, text });
    };
    for (const exchange of exchanges) {
      let { line } = exchange;
      add(promptKindOf(exchange.origin), line, exchange.text);
      for (const step of exchange.steps) {
        if (step.log === undefined) line = step.line;
        add('error', line, step.error);
      }
      for (const reply of exchange.replies) add('reply', reply.line, reply.text);
    }
  }
  return passages;
}
