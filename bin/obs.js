#!/usr/bin/env node
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

const words = process.argv.slice(2);
const namesHook = words[0] === 'hook' || (words[0]?.startsWith('-') && words.includes('hook'));
const action = words.slice(words.indexOf('hook') + 1).find((word) => !word.startsWith('-'));
const isForPerson =
  ['install', 'uninstall', 'help'].includes(action) || words.includes('--help') || words.includes('-h');
// Claude Code makes these calls many times a minute, so they have a small program of their own.
const isHookCall = namesHook && !isForPerson;
const { main } = isHookCall ? require('../dist/bundle/hook.cjs') : require('./program.cjs').load();

await main(process.argv);
