import { seededRandom } from '../../src/base/random.ts';
import { ClaudeLog } from './claude-log.ts';

const SUBJECTS = (
  'invoice coupon warehouse shipment refund catalogue subscription newsletter dashboard inventory supplier currency ' +
  'password avatar calendar wishlist review tracking voucher ledger payroll timezone sitemap thumbnail webhook'
).split(' ');
const PARTS =
  'parser exporter validator scheduler formatter importer router cache migration template serializer paginator'.split(
    ' ',
  );

/** How a generated session is divided: a new task every few turns, or follow-ups on a single task. */
export type SessionShape = 'many tasks' | 'one task';

/** Adds turns of ordinary work to a log. Each has its own message, reply and edit, and about five tool calls. */
export class TurnWriter {
  readonly log: ClaudeLog;
  private readonly random: () => number;
  private turns = 0;
  private subject = 'cart';
  private part = 'total';

  constructor(log: ClaudeLog, seed: number) {
    this.log = log;
    this.random = seededRandom(seed);
  }

  pick<Item>(items: Item[]): Item {
    return items[Math.floor(this.random() * items.length)];
  }

  get file(): string {
    return `src/${this.subject}/${this.part}.ts`;
  }

  addRequest(): this {
    [this.subject, this.part] = [this.pick(SUBJECTS), this.pick(PARTS)];
    const { subject, part } = this;
    this.log.user(`Next, add a ${part} for the ${subject} page, with a limit of ${++this.turns} rows and a test.`);
    return this;
  }

  addFollowUp(): this {
    const [{ subject, part }, count] = [this, ++this.turns];
    this.log.user(
      this.pick([
        `No, that is wrong. The ${subject} ${part} must keep ${count} rows.`,
        `It still fails: the ${part} gives ${count} for an empty ${subject}.`,
        `That is not what I asked for. Make the ${part} round to ${count} instead.`,
      ]),
    );
    return this;
  }

  addWork(): this {
    const { log, subject, part, file, turns } = this;
    const edit = (from: number) =>
      log.edit(
        file,
        `  const limit = ${from};\n  return rows;`,
        `  const limit = ${from + 1};\n  return rows.slice(0, limit);`,
      );
    log.bash(`grep -n "${part}${turns}" src/${subject}`, `${file}:12:export function ${part}${turns}() {`, {
      say: `I will look at how the ${subject} ${part} handles ${turns} rows.`,
    });
    log.step(
      'Read',
      { file_path: `/home/dev/shop/${file}` },
      `  const ${subject} = await load(${turns});\n`.repeat(40),
    );
    edit(2 * turns);
    if (this.random() < 0.3) {
      log.test(false);
      edit(2 * turns + 1);
    }
    log.test(true);
    if (this.random() < 0.2)
      log.bash(`git commit -am "Limit the ${subject} ${part} to ${turns} rows"`, '1 file changed');
    log.say(
      `The ${subject} ${part} in ${file} now stops at ${turns} rows, and an empty ${subject} gives an empty list. ` +
        `I changed the limit where the ${part} loads its rows, so the other callers are not affected. All tests pass.`,
    );
    return this;
  }
}

export function longSession(turns: number, shape: SessionShape): ClaudeLog {
  const writer = new TurnWriter(new ClaudeLog(`${shape} ${turns}`), 1);
  for (let at = 0; at < turns; at++) {
    const startsTask = at === 0 || (shape === 'many tasks' && at % 3 === 0);
    (startsTask ? writer.addRequest() : writer.addFollowUp()).addWork();
  }
  return writer.log;
}
