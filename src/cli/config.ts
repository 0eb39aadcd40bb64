import { Command } from 'commander';
import { loadSettings } from '../config/load.ts';
import { printable } from '../util/text/printable.ts';
import { CONFIG_FLAG, SERVE_FLAGS } from './setting-flags.ts';

const check = new Command('check')
  .description('validate a settings file, with the variables and flags that the proxy would get, without serving')
  .argument('<file>', 'a YAML or JSON file of settings, or - for standard input')
  .action(async (config: string, flags) => {
    await loadSettings({ ...flags, config });
    console.log(printable(`${config}: the settings are valid`));
  });

for (const flag of SERVE_FLAGS) if (flag !== CONFIG_FLAG) check.addOption(flag);

export const command = new Command('config').description('work with a settings file').addCommand(check);
