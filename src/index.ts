export type { SieveEvent } from './core/events.ts';
export type { Fault, FaultCode } from './core/fault.ts';
export {
  type CallToCheck,
  type Checker,
  type CheckerOptions,
  type CheckResult,
  createChecker,
} from './library/checker.ts';
export { type CallsieveOptions, callsieve } from './library/fastify.ts';
