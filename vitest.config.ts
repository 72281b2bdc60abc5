import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The end-to-end tests start a process for each command, which is slow on a busy machine.
  test: { include: ['test/**/*.test.ts'], testTimeout: 120_000, env: { TZ: 'UTC' } },
});
