import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Some tests start dozens of processes, which is slow on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    env: { TZ: 'UTC' },
    globalSetup: 'test/support/global-setup.mjs',
    // The default leaves one core idle, which is half of a small CI machine.
    maxWorkers: '100%',
    projects: [
      {
        extends: true,
        test: {
          name: 'node',
          include: ['test/**/*.test.ts'],
          exclude: ['test/browser/**'],
          // Loading src/ takes longer than most test files run, so each worker loads it once. A test that changes
          // anything global, such as the clock or `process.env`, must put it back.
          isolate: false,
          // Node's own `import` starts sooner and runs faster than Vite's module runner. It rules out `vi.mock`.
          execArgv: ['--import', 'tsx'],
          experimental: { viteModuleRunner: false, nodeLoader: false },
        },
      },
      {
        extends: true,
        test: { name: 'browser', include: ['test/browser/*.test.ts'], expect: { poll: { timeout: 30_000 } } },
      },
      { extends: true, test: { name: 'save-data-folder', include: ['test/released/save-folder.ts'] } },
    ],
  },
});
