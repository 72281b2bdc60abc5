import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The end-to-end tests start a process for each command, which is slow on a busy machine.
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    env: { TZ: 'UTC' },
    globalSetup: 'test/support/global-setup.mjs',
    projects: [
      { extends: true, test: { name: 'node', include: ['test/**/*.test.ts'], exclude: ['test/browser/**'] } },
      {
        extends: true,
        test: { name: 'browser', include: ['test/browser/*.test.ts'], expect: { poll: { timeout: 30_000 } } },
      },
      { extends: true, test: { name: 'save-data-folder', include: ['test/released/save-folder.ts'] } },
    ],
  },
});
