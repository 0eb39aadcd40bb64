// No flag has a default of its own, because that would override the environment variables and the settings file.
import { Option } from 'commander';
import { fromText } from '../config/from-text.ts';
import { SCHEMA, shapeOf } from '../config/schema.ts';

/** Makes the flag for the setting of the same name. Its value is validated later, with all the other settings. */
function flag(flags: string, help: string): Option {
  const option = new Option(flags);
  const shape = shapeOf(SCHEMA, option.attributeName());
  const isWorthShowing = typeof shape?.default === 'string' || typeof shape?.default === 'number';
  option.description = isWorthShowing ? `${help} (default: ${shape?.default})` : help;
  return option.required ? option.argParser((text) => fromText(text, shape)) : option;
}

export const CONFIG_FLAG = flag('-c, --config <file>', 'a YAML or JSON file of settings');

export const STORE_FLAG = flag(
  '--store <where>',
  'a SQLite file, a postgres:// URL, or false (default: in the state folder)',
);

/** The parsed values of these flags can be passed to `loadSettings` as they are. */
export const SERVE_FLAGS: readonly Option[] = [
  flag('-u, --upstream <url>', "the model server's base URL, or ollama, lmstudio, vllm, llamacpp or openai"),
  flag('-p, --port <number>', 'the port to listen on'),
  flag('--host <address>', 'the address to listen on'),
  CONFIG_FLAG,
  flag('--retries <number>', 'further attempts after an invalid reply'),
  flag('--recovery <list>', 'how to make them, in order: regenerate, feedback, resample, fallback'),
  flag('--repair', 'repair an invalid reply where it has one possible reading (default)'),
  flag('--no-repair', 'do not repair'),
  flag('--mode <mode>', 'enforce, or observe to log faults and change nothing'),
  STORE_FLAG,
];
