const { existsSync, readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { Script } = require('node:vm');

const filename = join(__dirname, '../dist/bundle/main.cjs');
// V8 checks its own version, but not the kind of machine, and a tarball travels.
const bytecodeFile = `${filename}.${process.platform}-${process.arch}.bytecode`;

/**
 * Compiling the program takes as long as a report does, so the build keeps V8's bytecode. V8 passes over that of another
 * version, and compiles as usual. Node has such a cache of its own only from version 22.
 */
function load() {
  const cachedData = existsSync(bytecodeFile) ? readFileSync(bytecodeFile) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  const module = {};
  script.runInThisContext()(module, createRequire(filename), filename);
  return { main: module.exports.main, script };
}

module.exports = { load, bytecodeFile };
