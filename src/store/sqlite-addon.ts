import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { errorCode, errorMessageOf, UserError } from '../base/errors.ts';
import { once } from '../base/once.ts';

function sqlitePackageFolder(): string {
  return dirname(createRequire(import.meta.url).resolve('better-sqlite3/package.json'));
}

/**
 * An addon compiled against the headers of Node 24.19 to 24.21 calls this function from its destructors, which aborts
 * any Node 24 before 24.22. The prebuilt addon does not call it.
 */
function wouldAbortNode(): boolean {
  const [major, minor = 0] = process.versions.node.split('.').map(Number);
  if (major !== 24 || minor >= 22) return false;
  const addon = join(sqlitePackageFolder(), 'build/Release/better_sqlite3.node');
  return existsSync(addon) && readFileSync(addon).includes('RemoveEnvironmentCleanupHook');
}

/** In another folder, or with scripts turned off in npm's settings, `npm rebuild` reports success and does nothing. */
function rebuildAdvice(): string {
  return `run "npm rebuild better-sqlite3 --ignore-scripts=false" in ${join(sqlitePackageFolder(), '../..')}`;
}

/** Throws an error that says how to repair the install, if SQLite's native addon cannot be used. */
export const assertSqliteWorks: () => void = once(() => {
  if (wouldAbortNode())
    throw new UserError(
      `this build of SQLite crashes Node ${process.versions.node}; update Node to 24.22 or later, then ${rebuildAdvice()}`,
    );
  try {
    new Sqlite(':memory:').close();
  } catch (error) {
    if (errorCode(error) === 'ERR_DLOPEN_FAILED')
      throw new UserError(`SQLite was built for another Node or machine; ${rebuildAdvice()}`, { cause: error });
    if (errorMessageOf(error).startsWith('Could not locate the bindings file'))
      throw new UserError(`SQLite is not built, as after an install that skips scripts; ${rebuildAdvice()}`);
    throw error;
  }
});
