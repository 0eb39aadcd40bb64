// The settings that decide what happens to one request. schemas/config.schema.json documents each one.
import type { Tool } from './tool.ts';

export type Risk = 'safe' | 'read' | 'write' | 'destructive';

export interface Policy {
  risk?: Record<string, Risk>;
  defaultRisk?: Risk;
  maxRisk?: Risk;
  allow?: string[];
  deny?: string[];
}

export interface Gate {
  require: string[];
  passes?: unknown;
  beforeTools?: string[];
  sameArguments?: string[];
  beforeAnswer?: boolean;
}

export interface Skill {
  name: string;
  keywords: string[];
  tools?: string[];
  instructions?: string;
}

export interface RuleSettings {
  /** The definitions read from the file or folder that the setting names. */
  pinnedTools?: readonly Tool[];
  policy?: Policy;
  gates?: Gate[];
  maxRepeats?: number;
  maxSteps?: number;
  skills?: Skill[];
}

/** What decides the verdict on a reply. */
export interface JudgeSettings extends RuleSettings {
  unknownArguments: 'schema' | 'reject';
  formats: 'lenient' | 'strict' | 'off';
  /** Each field is a glob. */
  ignore: { tool?: string; code?: string; path?: string }[];
  /** An answer that only announces a call is suspect. */
  nudge?: boolean;
}

/** The strategies that ask a model again. Repair is not among them, since it always comes first. */
export type RetryStrategyName = 'regenerate' | 'feedback' | 'resample' | 'fallback';

/** Everything that the attempt loop reads. */
export interface RequestSettings extends JudgeSettings {
  repair: boolean;
  /** The names of repair steps that are switched off. */
  skipRepairs: string[];
  recovery: RetryStrategyName[];
  fallback?: { model?: string };
  fitSchemas: 'refused' | 'always' | 'never';
  retries: number;
  retryBudgetMs?: number;
  mode: 'enforce' | 'observe';
  onExhausted: 'auto' | 'error' | 'message' | 'pass';
  usage: 'last' | 'sum';
  capture: 'calls' | 'metadata';
}
