import type { TestProject } from 'vitest/node';
import { buildIfStale } from '../../scripts/checkout.js';

/**
 * The store's thread, the inspector's page and every spawned proxy run from `dist/`. It is therefore brought up to
 * date before each run, however Vitest was started, so that no test passes on old code.
 */
export default function setup(project: TestProject): void {
  buildIfStale();
  project.onTestsRerun(buildIfStale);
}
