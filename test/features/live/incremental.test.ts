import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { seededRandom } from '../../../src/base/random.ts';
import { readSnapshot, SessionFollower } from '../../../src/features/live/follower.ts';
import type { LiveCache } from '../../../src/scan/score-transcript.ts';
import type { Profile } from '../../../src/scoring/profile.ts';
import { findLiveTranscript } from '../../../src/sources/live-transcript.ts';
import { type Workspace, withWorkspace } from '../../../src/workspace/workspace.ts';
import { cartFixSession } from '../../sources/formats/session-script.ts';
import { WRITERS } from '../../sources/formats/writers/index.ts';
import { ClaudeLog, toJsonLines } from '../../support/claude-log.ts';
import { EventfulSession } from '../../support/eventful-session.ts';
import { longSession } from '../../support/long-session.ts';
import { Sandbox } from '../../support/sandbox.ts';

/** Like a scan, except that a half-written last line is no error. */
const READ_AFRESH: LiveCache = {
  read: ({ format, path, relatedFiles }, options) => format.read(path, relatedFiles, options),
};

/** Follows a file, and compares the result with that of scoring it afresh. */
class FollowedFile {
  readonly path: string;
  readonly follower: SessionFollower;
  private readonly workspace: Workspace;
  private now = 0;

  constructor(sandbox: Sandbox, workspace: Workspace) {
    this.path = sandbox.write('live.jsonl', '');
    this.workspace = workspace;
    this.follower = new SessionFollower({ path: this.path }, workspace);
  }

  /** The last poll of a watch always looks for new sub-agent logs. */
  async poll(): Promise<void> {
    await this.follower.poll(++this.now, true);
  }

  async expectFreshResult(): Promise<void> {
    await this.poll();
    const transcript = findLiveTranscript(this.path);
    const fresh = transcript && (await readSnapshot(transcript, this.workspace, READ_AFRESH));
    // Comparing the text also checks the order of keys, and is faster.
    if (JSON.stringify(this.follower.snapshot) === JSON.stringify(fresh)) return;
    expect(JSON.stringify(this.follower.snapshot, null, 1)).toBe(JSON.stringify(fresh, null, 1));
  }
}

function withFollowedFile(
  use: (file: FollowedFile, sandbox: Sandbox, workspace: Workspace) => Promise<void>,
  profile: Profile = 'calibrated',
): Promise<void> {
  const sandbox = new Sandbox();
  return withWorkspace({ ...sandbox.options, settings: { profile } }, 'read', (workspace) =>
    use(new FollowedFile(sandbox, workspace), sandbox, workspace),
  );
}

const SEEDS = [1, 2, 3, 4];

describe('the score of a growing session equals a fresh score', () => {
  it.each(SEEDS)('after every append to generated session %d', (seed) =>
    withFollowedFile(
      async (file, sandbox) => {
        // Without a working folder, the project is inferred from the steps, and so can change.
        const session = new EventfulSession(seed, seed % 4 === 2 ? { cwd: undefined } : {});
        const random = seededRandom(seed);
        const written = new Map<string, number>();
        const appendRest = async (name: string, log: ClaudeLog) => {
          const text = String(log);
          if (!written.has(name)) sandbox.write(name, '');
          for (let at = written.get(name) ?? 0; at < text.length; ) {
            const cut = at + Math.ceil(5000 * random());
            const end = random() < 0.3 ? cut : text.indexOf('\n', cut) + 1 || text.length;
            appendFileSync(sandbox.path(name), text.slice(at, end));
            at = end;
            await file.expectFreshResult();
          }
          written.set(name, text.length);
        };
        for (let count = 0; count < 50; count++) {
          session.addAnything();
          await appendRest('live.jsonl', session.log);
          for (const [id, log] of session.subAgents) await appendRest(`live/subagents/agent-${id}.jsonl`, log);
        }
      },
      seed % 4 === 3 ? 'reference' : 'calibrated',
    ),
  );

  it.each(WRITERS)('after every record in the %s format', (_, writer) =>
    withFollowedFile(async (file) => {
      for (const record of writer.records(cartFixSession())) {
        appendFileSync(file.path, toJsonLines([record]));
        await file.expectFreshResult();
      }
    }),
  );

  it.each<[string, (parent: ClaudeLog, agent: ClaudeLog) => unknown]>([
    ['the records that it replays', (parent, agent) => agent.records.push(...parent.test(false).records.slice(-2))],
    [
      'a copy of one of its records',
      (parent, agent) => {
        const [message] = agent.test(false).records.slice(-2);
        parent.add({ type: 'progress', data: { type: 'agent_progress', agentId: 'a1', message } });
      },
    ],
    ['another unknown record', (parent, agent) => [parent.add({ type: 'first' }), agent.add({ type: 'second' })]],
  ])("when a sub-agent's log is written before its parent has %s", (_, addRecords) =>
    withFollowedFile(async (file, sandbox) => {
      const parent = longSession(1, 'one task').step('Agent', { prompt: 'Look' }, 'Started. agentId: a1');
      const agent = new ClaudeLog('a1', undefined, { isSidechain: true, agentId: 'a1' }).user('Look').read('a.ts');
      const agentPath = sandbox.write('live/subagents/agent-a1.jsonl', String(agent));
      writeFileSync(file.path, String(parent));
      await file.expectFreshResult();
      const [parentCount, agentCount] = [parent.records.length, agent.records.length];
      addRecords(parent, agent);
      appendFileSync(agentPath, toJsonLines(agent.records.slice(agentCount)));
      await file.expectFreshResult();
      appendFileSync(file.path, toJsonLines(parent.records.slice(parentCount)));
      await file.expectFreshResult();
    }),
  );

  it('after changes near the end of a long session, and far from it', () =>
    withFollowedFile(async (file) => {
      const log = longSession(70, 'many tasks');
      const [early] = log.records.splice(3, 1);
      const addTurn = () => log.user('Now list the orders').edit('src/orders.ts').test(true).say('Done.');
      for (const change of [addTurn, addTurn, () => log.records.push(early), addTurn, addTurn]) {
        change();
        writeFileSync(file.path, String(log));
        await file.expectFreshResult();
      }
    }));

  it("when a later turn shows the result of an earlier turn's check", () =>
    withFollowedFile(async (file) => {
      const log = longSession(1, 'one task').edit('src/cart.ts').bash('npm test > out.log 2>&1 &').say('Running.');
      log.user('What does the cart do?').say('It adds.').user('And the tests?').say('I will look.');
      const before = String(log);
      for (const text of [before, String(log.bash('cat out.log', 'Tests  2 failed | 40 passed (42)')), before]) {
        writeFileSync(file.path, text);
        await file.expectFreshResult();
        const check = file.follower.snapshot?.metrics.turns?.[0].last_check;
        expect(check?.result).toBe(text === before ? undefined : 'failed');
      }
    }));

  it('when a later message shows that an earlier word was a password', () =>
    withFollowedFile(async (file) => {
      const password = 'Zq7vK2mXp9Lr4TbW';
      const log = longSession(1, 'one task').bash(`echo ${password}`).user('Go on').say('What is the password?');
      const shownAfterWriting = async () => {
        writeFileSync(file.path, String(log));
        await file.expectFreshResult();
        return JSON.stringify(file.follower.snapshot);
      };
      expect(await shownAfterWriting()).toContain(password);
      log.user(password);
      expect(await shownAfterWriting()).not.toContain(password);
    }));

  it('after the file shrinks, is edited or is replaced', () =>
    withFollowedFile(async (file, sandbox) => {
      const log = longSession(8, 'many tasks');
      const texts = [
        String(log),
        toJsonLines(log.records.slice(0, 40)),
        String(log),
        String(log).replace('42 passed', '1 failed | 41 passed'),
        toJsonLines(log.records.slice(30)),
        String(longSession(8, 'one task')),
      ];
      for (const text of texts) {
        renameSync(sandbox.write('next', text), file.path);
        await file.expectFreshResult();
      }
    }));
});

describe('the work for an appended step', () => {
  it.each(['many tasks', 'one task'] as const)('covers only the last turn in a session of %s', (shape) =>
    withFollowedFile(async (file, _, { engine }) => {
      const { classifier, embedder } = await engine.modelsFor();
      const counts = { classified: 0, embedded: 0 };
      engine.modelsFor = async () => ({
        classifier: {
          classify: (messages) => {
            counts.classified += messages.length;
            return classifier.classify(messages);
          },
        },
        embedder: {
          id: embedder.id,
          scale: () => embedder.scale(),
          embed: (texts) => {
            counts.embedded += texts.length;
            return embedder.embed(texts);
          },
        },
      });
      const log = longSession(30, shape);
      writeFileSync(file.path, String(log));
      await file.poll();
      expect(counts).toEqual({ classified: 30, embedded: 60 });
      const before = file.follower.snapshot?.metrics;

      appendFileSync(file.path, toJsonLines(log.read('src/cart.ts').records.slice(-2)));
      await file.poll();
      expect(counts).toEqual({ classified: 31, embedded: 62 });
      const after = file.follower.snapshot?.metrics;
      expect(after?.turns?.filter((turn) => !before?.turns?.includes(turn))).toHaveLength(1);
      expect(after?.task_metrics.filter((task) => !before?.task_metrics.includes(task))).toHaveLength(1);
    }),
  );
});
