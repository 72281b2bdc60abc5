import { Sandbox } from './sandbox.ts';
import { badSession, goodSession } from './scoring.ts';

export function withGoodAndBad(): Sandbox {
  const sandbox = new Sandbox();
  sandbox.write('logs/good.jsonl', goodSession('good'));
  sandbox.write('logs/bad.jsonl', badSession('bad'));
  return sandbox;
}
