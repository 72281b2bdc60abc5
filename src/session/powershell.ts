import { toUnixCommand, type UnixCommand } from './cmdlets.ts';
import type { Invocation, UnparsedCause } from './invocation.ts';
import { type Clause, isBlock, splitAtOperators, splitClauses, splitStatements } from './powershell-statements.ts';
import { type Token, tokenizePowerShell } from './powershell-tokens.ts';
import { findReplacementText, PowerShellValues } from './powershell-values.ts';

export type PowerShellCommand = Required<Omit<UnixCommand, 'isDetached'>> &
  Pick<Invocation, 'piped' | 'masked' | 'follows' | 'inBackground'> & {
    line: string;
    hidesOutput: boolean;
    mayNotRun: boolean;
  };

/** Where a statement stands. `isCaught` means that an error thrown there does not fail the script. */
type Place = Pick<PowerShellCommand, 'hidesOutput' | 'mayNotRun' | 'inBackground'> & { isCaught: boolean };

/** The commands that must all have succeeded for `$?` to be true, and for `$LASTEXITCODE` to be 0. */
interface Status {
  success: PowerShellCommand[];
  exitCode: PowerShellCommand[];
}

/** What one stage of a pipeline passes to the next. */
interface PipedValue {
  text?: string;
  /** The text replaces part of a file. */
  isReplacement?: boolean;
  paths?: string[];
}

const EXPRESSION_START_REGEX = /^(?:[$@'"([{!+,-]|\d+(?![\da-z])|(?:param|until|break|continue)$)/i;
const EXIT_KEYWORD_REGEX = /^(?:exit|return|throw)$/i;
const FILE_METHOD_REGEX = /^\[(?:system\.)?io\.file\]::(write|append|delete)\w*\(/i;
const FILE_METHOD_CMDLETS: Record<string, string> = { write: 'Set-Content', append: 'Add-Content', delete: 'del' };
const STATUS_CONDITION_REGEX = /^\((-not|!)?\(?\$(\?|\w+)\)?(?:-(eq|ne|gt)(0|\$true|\$false))?\)$/;
/** The rules for bash judge what these show. Any other cmdlet may drop the lines that report a failure. */
const TEXT_FILTER_REGEX = /^(?:head|tail|grep|tee|echo|out-string|out-host|out-default)$/i;
/** Older commands in a long chain count as masked, which keeps the time linear. */
const MAX_CHAIN_LENGTH = 100;
const NO_STATUS: Status = { success: [], exitCode: [] };

function chain(first: Status, second: Status): Status {
  const join = (key: keyof Status): PowerShellCommand[] => [...first[key], ...second[key]].slice(-MAX_CHAIN_LENGTH);
  return { success: join('success'), exitCode: join('exitCode') };
}

function variableNameIn(text: string): string {
  return /\$([\w:]+)[ \t]*=?$/.exec(text)?.[1]?.toLowerCase() ?? '';
}

/**
 * Lists a script's commands, and follows their results to its exit code. Every command starts as masked, and stays so
 * unless its failure would fail the script.
 */
class ScriptReader {
  readonly commands: PowerShellCommand[] = [];
  status: Status = NO_STATUS;
  private readonly values: PowerShellValues;
  /** Variables that hold a copy of `$LASTEXITCODE`. */
  private readonly savedExitCodes: Map<string, PowerShellCommand[]> = new Map();
  private follows: Invocation['follows'] = null;
  /** The script may have ended already, with exit code 0. */
  private mayHaveExited: boolean = false;

  constructor(scriptLength: number) {
    this.values = new PowerShellValues(scriptLength);
  }

  unmask(commands: PowerShellCommand[]): void {
    if (!this.mayHaveExited) for (const command of commands) command.masked = false;
  }

  readBlock(tokens: Token[], place: Place): void {
    for (const statement of splitStatements(tokens)) {
      if (statement.at(-1)?.raw !== '&') this.readStatement(statement, place);
      else this.readStatement(statement.slice(0, -1), { ...place, inBackground: true, mayNotRun: true });
    }
  }

  private readStatement(tokens: Token[], place: Place): void {
    const [first, ...rest] = tokens;
    const clauses = splitClauses(tokens);
    if (first?.kind === 'assignment') this.readAssignment(variableNameIn(first.raw), rest, place);
    else if (clauses[0]?.keyword === 'if') this.readIf(clauses, place);
    else if (clauses[0]?.keyword === 'try') this.readTry(clauses, place);
    else if (clauses[0]) this.readLoopOrDefinition(clauses[0], place);
    else this.readChain(tokens, place);
  }

  private readAssignment(name: string, value: Token[], place: Place): void {
    const saved = value.length === 1 ? this.commandsBehind(value[0]?.raw ?? '') : [];
    this.savedExitCodes.set(name, place.mayNotRun ? [] : saved);
    this.readStatement(value, { ...place, hidesOutput: true });
    this.values.assign(name, value);
    if (name.endsWith('lastexitcode')) this.status = NO_STATUS;
  }

  /** The commands whose exit code is in the variable. */
  private commandsBehind(variable: string): PowerShellCommand[] {
    const name = /^\$\w+$/.test(variable) ? variableNameIn(variable) : null;
    return name === 'lastexitcode' ? this.status.exitCode : (name && this.savedExitCodes.get(name)) || [];
  }

  /** Whether the block ends the script with an error, given that `failed` did not all succeed. */
  private failsScript(block: Token[], failed: PowerShellCommand[], place: Place): boolean {
    const [keyword, code] = splitStatements(block).find(([first]) => /^(?:exit|throw)$/i.test(first?.raw ?? '')) ?? [];
    if (keyword?.raw.toLowerCase() === 'throw') return !place.isCaught;
    if (!code) return false;
    return /^-?[1-9]/.test(code.items[0] ?? '') || this.commandsBehind(code.raw).some((each) => each === failed.at(-1));
  }

  /** Reads a block that runs only on a failure and ends the script, so that it changes nothing after it. */
  private readFailingBlock(block: Token[], place: Place): void {
    const { status, mayHaveExited } = this;
    this.follows = '||';
    this.readBlock(block, { ...place, mayNotRun: true });
    Object.assign(this, { status, mayHaveExited, follows: null });
  }

  /** Makes the next command depend on `tested`, if that is the command just before it. */
  private runNextIfSucceeded(tested: PowerShellCommand[]): void {
    this.follows = tested.length > 0 && tested.at(-1) === this.commands.at(-1) ? '&&' : null;
  }

  private readIf(clauses: Clause[], place: Place): void {
    const [first, second] = clauses as [Clause, Clause?];
    const condition = (first.header[0]?.raw ?? '').replace(/\s/g, '').toLowerCase();
    const [, not, name, operator, operand] = STATUS_CONDITION_REGEX.exec(condition) ?? [];
    const tested = name === '?' ? this.status.success : this.commandsBehind(`$${name}`);
    if (tested.length === 0 || second?.keyword === 'elseif') {
      for (const { header, body } of clauses) {
        this.readGroups(header, place);
        this.readBlock(body, { ...place, mayNotRun: true });
      }
      this.status = { ...this.status, success: [] };
      return;
    }
    const isTruthy = (!operator || (operator === 'eq') === (operand === '$true')) === !not;
    const bodies = [first.body, second?.body ?? []];
    const [onSuccess = [], onFailure = []] = isTruthy === (name === '?') ? bodies : bodies.reverse();
    const before = this.status;
    if (this.failsScript(onFailure, tested, place)) {
      this.unmask(tested);
      this.runNextIfSucceeded(tested);
      this.readBlock(onSuccess, place);
      this.readFailingBlock(onFailure, place);
      if (onSuccess.length === 0) this.follows = '&&';
      return;
    }
    this.runNextIfSucceeded(tested);
    this.status = NO_STATUS;
    this.readBranchOnSuccess(onSuccess, place, name === '?' ? before : { ...before, success: [] });
    // Comparing the exit code succeeds, whatever the code is.
    if (name !== '?') this.status = { ...this.status, success: [] };
    this.follows = '||';
    this.readBlock(onFailure, { ...place, mayNotRun: true });
    this.follows = null;
  }

  /** The block is skipped after a failure, so an `exit` in it says nothing about the script's exit code. */
  private readBranchOnSuccess(block: Token[], place: Place, before: Status): void {
    const start = this.commands.length;
    this.readBlock(block, place);
    for (const command of this.commands.slice(start)) command.masked = true;
    this.status = chain(before, this.status);
  }

  private readTry(clauses: Clause[], place: Place): void {
    const swallows = clauses.some(({ keyword, body }) => keyword === 'catch' && !this.failsScript(body, [], place));
    for (const { keyword, body } of clauses) {
      if (keyword === 'try') this.readBlock(body, { ...place, isCaught: place.isCaught || swallows });
      else if (keyword === 'finally') this.readBlock(body, place);
      else if (!swallows) this.readFailingBlock(body, place);
      else {
        this.readBlock(body, { ...place, mayNotRun: true });
        this.status = NO_STATUS;
      }
    }
  }

  /** The status after a loop is that of its last round only. */
  private readLoopOrDefinition({ keyword, header, body }: Clause, place: Place): void {
    const [, , ...list] = keyword === 'foreach' ? (header[0]?.groups[0]?.tokens ?? []) : [];
    this.readGroups(header, place);
    if (list.length > 0 && !list[0]?.groups.length) this.readChain(list, { ...place, hidesOutput: true });
    const runs = keyword === 'do' || /^(?:@\()?['"\d]/.test(list[0]?.raw ?? '');
    this.readBlock(body, { ...place, mayNotRun: place.mayNotRun || !runs });
    this.status = NO_STATUS;
  }

  private readChain(tokens: Token[], place: Place): void {
    let hasAlternative = false;
    for (const [operator, pipeline] of splitAtOperators(tokens, ['&&', '||'])) {
      const before = this.status;
      if (operator === '||' && this.failsScript(pipeline, before.success, place)) {
        this.unmask(before.success);
        continue;
      }
      if (operator !== '') {
        this.follows = operator === '&&' ? '&&' : '||';
        this.status = NO_STATUS;
      }
      hasAlternative ||= operator === '||';
      this.readPipeline(pipeline, { ...place, mayNotRun: place.mayNotRun || operator === '||' });
      if (operator === '&&') this.status = chain(before, this.status);
    }
    const stopsOnError =
      /^stop$/i.test(this.values.get('erroractionpreference') ?? '') &&
      /^\$true$/i.test(this.values.get('psnativecommanduseerroractionpreference') ?? '');
    if (stopsOnError && !hasAlternative && !place.isCaught) this.unmask(this.status.exitCode);
  }

  private readExit([keyword, ...rest]: Token[], place: Place): void {
    const isExit = keyword?.raw.toLowerCase() === 'exit';
    if (isExit && !place.mayNotRun) this.unmask(this.commandsBehind(rest[0]?.raw ?? ''));
    if (!EXIT_KEYWORD_REGEX.test(rest[0]?.raw ?? '')) this.readPipeline(rest, { ...place, hidesOutput: true });
    const fails = isExit ? /^-?[1-9]/.test(rest[0]?.items[0] ?? '') : keyword?.raw.toLowerCase() === 'throw';
    this.mayHaveExited ||= !fails;
  }

  private readPipeline(tokens: Token[], place: Place): void {
    if (EXIT_KEYWORD_REGEX.test(tokens[0]?.raw ?? '')) {
      this.readExit(tokens, place);
      return;
    }
    const stages = splitAtOperators(tokens, ['|']);
    const members: PowerShellCommand[] = [];
    let value: PipedValue = {};
    let lastHiding = -1;
    for (const [at, [, stage]] of stages.entries()) {
      const piped = at < stages.length - 1;
      const { success } = at > 0 ? this.status : NO_STATUS;
      const [command, output] = this.readStage(stage, value, piped, place);
      value = output;
      this.status = { ...this.status, success: [] };
      if (!command) continue;
      const [program = ''] = command.words;
      if (command.isCmdlet && !TEXT_FILTER_REGEX.test(program)) lastHiding = members.length;
      members.push(command);
      // `Select-Object -First` stops the program before it ends. After a search, a failure may be read as "no match".
      const keepsEarlier = command.isCmdlet && program !== 'grep' && !(at > 0 && program === 'head');
      const own = command.mayNotRun || !reportsFailure(command) ? [] : [command];
      this.status = {
        success: keepsEarlier ? [...success.slice(-MAX_CHAIN_LENGTH), ...own] : own,
        exitCode: keepsEarlier && !isPesterWithExitCode(command) ? this.status.exitCode : own,
      };
    }
    for (const command of members.slice(0, Math.max(0, lastHiding))) command.hidesOutput = true;
  }

  private readGroups(tokens: Token[], place: Place): void {
    for (const { isBlock, tokens: inner } of tokens.flatMap(({ groups }) => groups))
      this.readBlock(inner, { ...place, hidesOutput: true, mayNotRun: place.mayNotRun || isBlock });
  }

  private readStage(
    stage: Token[],
    value: PipedValue,
    piped: boolean,
    outer: Place,
  ): [command: PowerShellCommand | null, output: PipedValue] {
    const { tokens, writes, appends } = this.splitRedirects(stage);
    const place = { ...outer, hidesOutput: outer.hidesOutput || writes.length > 0 };
    const isCall = tokens[0]?.raw === '&' || (tokens[0]?.raw === '.' && isBlock(tokens[1]));
    const [name, ...args] = isCall ? tokens.slice(1) : tokens;
    if (!name) return [null, {}];
    if (isCall && isBlock(name)) {
      this.readBlock(name.groups[0]?.tokens ?? [], { ...place, hidesOutput: place.hidesOutput || piped });
      return [null, {}];
    }
    // Another PowerShell runs a script block as its own script.
    if (!/^(?:powershell|pwsh)/i.test(name.raw) || !args.some(isBlock)) this.readGroups(tokens, place);
    const add = (program: string, items: string[][]): PowerShellCommand => {
      const unix = toUnixCommand(program, items, value.paths ?? []);
      const input = unix.input || value.text;
      const command = {
        words: unix.words,
        isCmdlet: unix.isCmdlet,
        line: [program, ...items.map((each) => each.join(','))].join(' '),
        writes: [...(unix.writes ?? []), ...writes],
        // Text that the script computed is taken for a change to the file, not for a new file.
        appends: appends || unix.appends || (!!unix.writes && (!input || /^[$(]/.test(input) || !!value.isReplacement)),
        input: input ?? '',
        piped,
        masked: true,
        follows: this.follows,
        inBackground: place.inBackground || unix.isDetached === true,
        hidesOutput: place.hidesOutput,
        mayNotRun: place.mayNotRun || this.mayHaveExited,
      };
      this.follows = null;
      this.commands.push(command);
      return command;
    };
    // `cmd.exe` runs a quoted path, and its commands can be mistaken for PowerShell's.
    const isQuotedProgram = name.raw.startsWith('"') && /^(?:\w|--|-(?:m|NoProfile|Command)$)/.test(args[0]?.raw ?? '');
    if (isCall || isQuotedProgram || !EXPRESSION_START_REGEX.test(name.raw)) {
      const command = add(
        this.values.textOf(name),
        args.map((arg) => this.values.itemsOf(arg)),
      );
      const [program, ...rest] = command.words;
      return [
        command,
        program === 'echo' ? { text: rest.join('\n') } : program === 'ls' && !value.paths ? { paths: rest } : {},
      ];
    }
    const cmdlet = FILE_METHOD_CMDLETS[FILE_METHOD_REGEX.exec(name.raw)?.[1]?.toLowerCase() ?? ''];
    if (cmdlet) {
      const [path = '', text = ''] = this.values.argumentsOf(name);
      return [add(cmdlet, cmdlet === 'del' ? [[path]] : [[path], ['-Value'], [text]]), {}];
    }
    if (outer.hidesOutput && !piped && writes.length === 0) return [null, {}];
    const text = this.values.stringIn(tokens);
    if (!piped) return [text === undefined && writes.length === 0 ? null : add('echo', [[text ?? '']]), {}];
    return [null, text === undefined ? { text: findReplacementText(tokens), isReplacement: true } : { text }];
  }

  private splitRedirects(stage: Token[]): { tokens: Token[]; writes: string[]; appends: boolean } {
    const result = { tokens: [] as Token[], writes: [] as string[], appends: false };
    for (const [at, token] of stage.entries()) {
      const { kind, raw = '' } = stage[at - 1] ?? {};
      if (token.kind === 'redirect') continue;
      if (kind !== 'redirect' || raw.includes('&')) result.tokens.push(token);
      else if (/^[*1]?>/.test(raw)) {
        const path = this.values.textOf(token).replaceAll('\\', '/');
        result.writes.push(/^(?:\$null|nul)$/i.test(path) ? '/dev/null' : path);
        result.appends ||= raw.endsWith('>>');
      }
    }
    return result;
  }
}

function isPesterWithExitCode({ line }: PowerShellCommand): boolean {
  return /^invoke-pester\b.* -(?:ci|enableexit)\b/is.test(line);
}

/** Without a flag that asks for an exit code, `Invoke-Pester` succeeds even if tests fail. */
function reportsFailure(command: PowerShellCommand): boolean {
  return !command.inBackground && (!/^invoke-pester\b/i.test(command.line) || isPesterWithExitCode(command));
}

/** `exitsWith` names the variable that the script's exit code comes from, if the script does not call `exit`. */
export function parsePowerShell(
  script: string,
  exitsWith: keyof Status,
): { commands: PowerShellCommand[]; cause: UnparsedCause | null } {
  const { tokens, cause } = tokenizePowerShell(script);
  const reader = new ScriptReader(script.length);
  reader.readBlock(tokens, { hidesOutput: false, mayNotRun: false, inBackground: false, isCaught: false });
  const { success, exitCode } = reader.status;
  // `$LASTEXITCODE` is not set until a program has run.
  const ranProgram = reader.commands.some(({ isCmdlet }) => !isCmdlet);
  reader.unmask(exitsWith === 'exitCode' && ranProgram ? exitCode : success);
  return { commands: reader.commands, cause };
}
