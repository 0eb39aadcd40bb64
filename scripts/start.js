// @ts-check
// Runs callsieve from a checkout. The program runs in this same process, so that it gets the signals that npm passes on.
import { buildIfStale, installIfNeeded } from './checkout.js';

installIfNeeded({ dev: false });
buildIfStale();
await import(new URL('../dist/cli/main.js', import.meta.url).href);
