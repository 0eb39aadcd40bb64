import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/live/**', 'test/agents/**'],
    globalSetup: ['test/support/global-setup.ts'],
    setupFiles: ['test/support/setup.ts'],
    env: mode === 'fuzz' ? { FUZZ_SECONDS: process.env.FUZZ_SECONDS || '60' } : {},
    // Vitest would use one worker on two cores. Many tests mostly wait for a socket, a timer or another process,
    // so more workers than cores still finish sooner.
    maxWorkers: Math.max(4, availableParallelism() - 1),
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
}));
