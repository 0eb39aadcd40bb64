import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/agents/*.test.ts'],
    setupFiles: ['test/support/setup.ts'],
    reporters: ['verbose'],
    // Each agent takes a core and several hundred megabytes.
    fileParallelism: false,
    testTimeout: 120_000,
  },
});
