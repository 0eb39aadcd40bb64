// @ts-check
// Installs the development tools if they are missing. With `--build`, it also rebuilds a stale `dist/`.
import { buildIfStale, installIfNeeded } from './checkout.js';

installIfNeeded({ dev: true });
if (process.argv.includes('--build')) buildIfStale();
