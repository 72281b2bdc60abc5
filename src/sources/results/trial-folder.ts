import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { digest } from '../../base/digest.ts';
import { asNonEmptyString, asNumber, asObject, asObjects, asText, isObject, type JsonObject } from '../../base/json.ts';
import type { Session } from '../../session/session.ts';
import type { TestResults } from '../../session/test-results.ts';
import type { Format, ReadOptions } from '../format.ts';
import { locationAt, SessionLog } from '../session-log.ts';
import { timeOf } from '../times.ts';
import { createHarnessResults, damagedGradeError, readJsonIfPresent } from './grade-files.ts';

/** One run of one task under Harbor or Terminal-Bench. */
export interface BenchmarkTrial {
  folder: string;
  /** The file that identified the folder as a trial. */
  file: string;
  /** Null if the tests gave no grade. */
  results: TestResults | null;
}

/** Whether a task earned its full reward. Keys other than `reward`, such as `partial`, are ignored. */
function isFullReward(rewards: unknown): boolean | null {
  const values = Object.values(asObject(rewards));
  const reward = asNumber(isObject(rewards) ? (rewards.reward ?? (values.length === 1 ? values[0] : null)) : rewards);
  return reward === null ? null : reward >= 1;
}

function didHarborTrialPass(result: JsonObject): boolean | null {
  const rewardOf = (each: JsonObject): boolean | null => isFullReward(asObject(each.verifier_result).rewards);
  const steps = asObjects(result.step_results).map(rewardOf);
  if (steps.includes(false)) return rewardOf(result) ?? false;
  return rewardOf(result) ?? (steps.length > 0 && !steps.includes(null) ? true : null);
}

function readHarborTrial(folder: string): BenchmarkTrial | null {
  const file = join(folder, 'result.json');
  const result = readJsonIfPresent(file);
  const rewardFile = ['reward.json', 'reward.txt'].map((name) => join(folder, 'verifier', name)).find(existsSync);
  const isStep = basename(join(folder, '..')) === 'steps';
  const hasTrialName = 'trial_name' in asObject(result);
  if (!hasTrialName && (rewardFile === undefined || isStep)) {
    if (result === null && existsSync(join(folder, 'agent'))) throw damagedGradeError(file);
    return null;
  }
  if (asObject(result).reward_valid === false) return { folder, file, results: null };
  const passed = didHarborTrialPass(asObject(result));
  if (passed !== null || rewardFile === undefined)
    return { folder, file, results: passed === null ? null : createHarnessResults(file, passed) };
  const reward = isFullReward(readJsonIfPresent(rewardFile));
  // If the harness wrote a result, it has already reported the unreadable reward there.
  if (reward === null && !hasTrialName) throw damagedGradeError(rewardFile);
  return {
    folder,
    file: hasTrialName ? file : rewardFile,
    results: reward === null ? null : createHarnessResults(rewardFile, reward),
  };
}

function readTerminalBenchTrial(folder: string): BenchmarkTrial | null {
  const file = join(folder, 'results.json');
  const content = readJsonIfPresent(file);
  if (content === null && existsSync(join(folder, 'agent-logs'))) throw damagedGradeError(file);
  const result = asObject(content);
  if (!('is_resolved' in result)) return null;
  if (typeof result.is_resolved !== 'boolean') return { folder, file, results: null };
  const statuses = Object.values(asObject(result.parser_results));
  const failed = statuses.filter((status) => status !== 'passed').length;
  return {
    folder,
    file,
    results:
      statuses.length > 0
        ? createHarnessResults(file, result.is_resolved, statuses.length, failed)
        : createHarnessResults(file, result.is_resolved),
  };
}

/** Trial folders get renamed, so they are recognised by their contents. */
export function readTrialFolder(folder: string): BenchmarkTrial | null {
  return readHarborTrial(folder) ?? readTerminalBenchTrial(folder);
}

function readResultAsSession(path: string, _relatedFiles: string[], options: ReadOptions = {}): Session {
  const result = asObject(readJsonIfPresent(path));
  const agent = asObject(result.agent_info);
  const log = new SessionLog(options);
  const id = asNonEmptyString(result.trial_name) ?? basename(join(path, '..', '..'));
  const location = locationAt(1, timeOf(result.started_at ?? result.agent_started_at));
  const key = digest(id, asText(result.id), location.time);
  log.prompt(location, digest(key, 'prompt'), 'generated', asText(result.instruction));
  log.respond(location, key, { model: asNonEmptyString(asObject(agent.model_info).name) });
  return log.session({
    id,
    agent: asNonEmptyString(agent.name) ?? 'unknown',
    agentVersion: asNonEmptyString(agent.version),
    recordsSteps: false,
  });
}

/** A substitute transcript for a graded trial with no readable log. It is never chosen from a file's content. */
export const trialResult: Format = { id: 'trial-result', recognises: (): boolean => false, read: readResultAsSession };
