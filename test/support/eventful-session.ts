import { ClaudeLog } from './claude-log.ts';
import { TurnWriter } from './long-session.ts';

const PASSWORD = 'Zq7vK2mXp9Lr4TbW';

/** Writes a session in which later records keep changing what earlier ones mean. */
export class EventfulSession {
  readonly log: ClaudeLog;
  /** By agent id. */
  readonly subAgents = new Map<string, ClaudeLog>();
  private readonly writer: TurnWriter;
  private readonly unansweredCalls: string[] = [];
  private readonly backgroundIds: string[] = [];
  private readonly promptParents: unknown[] = [];

  constructor(seed: number, commonFields: Record<string, unknown> = {}) {
    this.log = new ClaudeLog(`eventful ${seed}`, undefined, commonFields);
    this.writer = new TurnWriter(this.log, seed).addRequest();
  }

  /** Adds a few records to the log or to a sub-agent's. */
  addAnything(): void {
    const { log, writer } = this;
    const count = log.records.length;
    const startTurn = (add: () => unknown) => {
      this.promptParents.push(log.records.at(-1)?.uuid);
      add();
    };
    writer.pick<() => unknown>([
      () => startTurn(() => writer.addRequest().addWork()),
      () => startTurn(() => writer.addFollowUp().addWork()),
      () => startTurn(() => writer.addRequest()),
      () => startTurn(() => log.wait(900).user('Thanks, that works').say('Good.')),
      () => startTurn(() => log.user('No, undo that').bash(`git restore ${writer.file}`).say('Sorry, reverted.')),
      () => log.user('Add a README', { parentUuid: writer.pick(this.promptParents.slice(-3)) ?? null }),
      () => log.user('Sort the rows by date').interrupt().user('Sort the rows by date, newest first'),
      () => log.add({ type: 'attachment', attachment: { type: 'queued_command', prompt: `Also keep row ${count}` } }),
      () => log.add({ type: 'system', subtype: 'compact_boundary' }),
      () => log.edit(writer.file).say('All tests pass.'),
      () => log.test(false).test(false).test(false),
      () => log.test(false).edit('test/cart.test.ts', "it('adds', () => {", "it.skip('adds', () => {").test(true),
      () => log.call('ExitPlanMode', { plan: 'Split the cart' }).reject(),
      () => log.bash(`cd ${writer.pick(['src', '..', '/home/dev/shop', '/home/dev/shop/web'])} && ls`, 'repro.py a.ts'),
      () => log.step('Write', { file_path: '/home/dev/shop/a.ts', content: `let a = ${count};` }, 'File created'),
      () => log.edit(writer.file).bash('npm test > out.log 2>&1 &').say('The tests are running.'),
      () => log.bash('cat out.log', 'Tests  2 failed | 40 passed (42)'),
      () => log.bash(`echo ${PASSWORD}`),
      () => startTurn(() => log.say('What is the database password?').user(PASSWORD)),
      () => this.unansweredCalls.push(log.call('Bash', { command: 'npm run build' }).lastCallId),
      () => this.answerCall(),
      () => this.startBackgroundCommand(writer.pick([log, ...this.subAgents.values()]), `b${count}`),
      () => this.endBackgroundCommand(),
      () => this.startSubAgent(`a${count}`),
      () =>
        writer
          .pick([...this.subAgents.values()])
          ?.edit(writer.file)
          .test(count % 2 === 0),
      () => writer.pick([...this.subAgents.values()])?.records.push(...log.records.slice(-3)),
    ])();
  }

  private answerCall(): void {
    this.log.lastCallId = this.unansweredCalls.shift() ?? this.log.lastCallId;
    this.log.result('error TS2322: wrong type', { failed: true });
  }

  private startBackgroundCommand(log: ClaudeLog, id: string): void {
    log.step('Bash', { command: 'npm test', run_in_background: true }, `Command running in background with ID: ${id}`);
    this.backgroundIds.push(id);
  }

  private endBackgroundCommand(): void {
    const id = this.backgroundIds.shift() ?? 'unknown';
    this.log.user(
      `<task-notification><task-id>${id}</task-id><status>failed</status><summary>Background command "npm test" failed with exit code 1</summary></task-notification>`,
    );
  }

  private startSubAgent(agentId: string): void {
    const { log } = this;
    const prompt = `Find the rounding, ${agentId}`;
    log.step('Agent', { prompt }, `Started. agentId: ${agentId}`);
    const common = { isSidechain: true, agentId, sessionId: log.sessionId };
    this.subAgents.set(agentId, new ClaudeLog(agentId, String(log.records.at(-1)?.timestamp), common).user(prompt));
  }
}
