// How each real agent is run without a terminal, and the calls that it understands.
import type { ScriptedCall } from '../support/wire/dialect.ts';

export const MODEL = 'scripted';
const TASK = 'Do the task.';

export interface Setup {
  /** The upstream to name in the agent's own settings. Without it, they name no server and no model. */
  upstream?: string;
  /** The MCP server `shop`, if the task has it. */
  shop?: { command: string; args: string[] };
}

export interface Program {
  name: string;
  command(setup: Setup): string[];
  /** The settings files, by their path in the home folder. An object is written as JSON. */
  files(setup: Setup): Record<string, string | object>;
  write(path: string): ScriptedCall;
  /** A call that writes the file although it breaks the schema, and that repair leaves alone. */
  slip?(path: string): ScriptedCall;
  /** Calls that run the shop's tool, with the calls that must come first. */
  order(count: unknown): (ScriptedCall & { namespace?: string })[];
}

/** These switch off each program's telemetry, error reports and update checks. */
export const QUIET = {
  DO_NOT_TRACK: '1',
  DISABLE_TELEMETRY: '1',
  DISABLE_ERROR_REPORTING: '1',
  DISABLE_AUTOUPDATER: '1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  npm_config_offline: 'true',
  PI_OFFLINE: '1',
  PI_TELEMETRY: '0',
  CLINE_TELEMETRY_DISABLED: '1',
  CLINE_NO_AUTO_UPDATE: '1',
  LANGSMITH_TRACING: 'false',
  OPENAI_AGENTS_DISABLE_TRACING: '1',
};

const call = (name: string, values: object) => ({ name, arguments: values });
const modelFlag = ({ upstream }: Setup) => (upstream ? [] : ['--model', MODEL]);

export const claude: Program = {
  name: 'claude',
  command: (setup) => ['claude', '-p', TASK, ...modelFlag(setup), '--allowedTools', 'Write', 'Bash', 'mcp__shop'],
  files: ({ upstream, shop }) => ({
    '.claude.json': { mcpServers: { shop } },
    '.claude/settings.json': upstream
      ? { model: MODEL, env: { ANTHROPIC_BASE_URL: new URL(upstream).origin, ANTHROPIC_AUTH_TOKEN: 'key' } }
      : {},
  }),
  write: (file_path) => call('Write', { file_path, content: 'text' }),
  slip: (file_path) => call('Write', { file_path, content: 'text', description: 'Writes it' }),
  order: (count) => [call('ToolSearch', { query: 'select:mcp__shop__order' }), call('mcp__shop__order', { count })],
};

export const codex: Program = {
  name: 'codex',
  command: () => ['codex', 'exec', '--model', MODEL, '--skip-git-repo-check', '--sandbox', 'danger-full-access', TASK],
  files: ({ upstream, shop }) => ({
    '.codex/config.toml': [
      'check_for_update_on_startup = false',
      'analytics.enabled = false',
      'feedback.enabled = false',
      upstream && `model_provider = "mine"\nmodel_providers.mine = { name = "Mine", base_url = "${upstream}" }`,
      shop &&
        `mcp_servers.shop = { command = "${shop.command}", args = ${JSON.stringify(shop.args)}, default_tools_approval_mode = "approve" }`,
    ].join('\n'),
  }),
  write: (path) => call('exec_command', { cmd: `echo text > ${path}` }),
  slip: (path) => call('exec_command', { cmd: `echo text > ${path}`, description: 'Writes it' }),
  order: (count) => [{ ...call('order', { count }), namespace: 'mcp__shop' }],
};

export const opencode: Program = {
  name: 'opencode',
  command: (setup) => ['opencode', 'run', '--title', 'Task', ...modelFlag(setup), TASK],
  files: ({ upstream, shop }) => ({
    '.config/opencode/opencode.json': {
      // Without this key, opencode itself would add it to the file.
      $schema: 'https://opencode.ai/config.json',
      share: 'disabled',
      mcp: { shop: shop && { type: 'local', command: [shop.command, ...shop.args] } },
      ...(upstream && {
        model: `mine/${MODEL}`,
        provider: {
          mine: { npm: '@ai-sdk/openai-compatible', options: { baseURL: upstream }, models: { [MODEL]: {} } },
        },
      }),
    },
  }),
  write: (filePath) => call('write', { filePath, content: 'text' }),
  order: (count) => [call('shop_order', { count })],
};

export const qwen: Program = {
  name: 'qwen',
  command: (setup) => ['qwen', '--yolo', ...modelFlag(setup), TASK],
  files: ({ upstream, shop }) => ({
    '.qwen/settings.json': {
      $version: 4,
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false },
      memory: { enableManagedAutoMemory: false },
      mcpServers: { shop },
      ...(upstream && {
        env: { MY_KEY: 'key' },
        security: { auth: { selectedType: 'openai' } },
        model: { name: MODEL },
        modelProviders: { openai: [{ id: MODEL, baseUrl: upstream, envKey: 'MY_KEY' }] },
      }),
    },
  }),
  write: (file_path) => call('write_file', { file_path, content: 'text' }),
  slip: (file_path) => call('replace', { file_path, old_string: '', new_string: 'text' }),
  order: (count) => [
    call('tool_search', { query: 'select:mcp__shop__order' }),
    call('tool_call', { name: 'mcp__shop__order', arguments: { count } }),
  ],
};

export const pi: Program = {
  name: 'pi',
  command: (setup) => ['pi', ...modelFlag(setup), '-p', TASK],
  files: ({ upstream, shop }) => ({
    '.pi/agent/mcp.json': { mcpServers: { shop: shop && { ...shop, exposure: 'direct' } } },
    '.pi/agent/settings.json': upstream ? { defaultProvider: 'mine', defaultModel: MODEL } : {},
    '.pi/agent/models.json': {
      providers: {
        mine: upstream && { baseUrl: upstream, api: 'openai-completions', apiKey: 'key', models: [{ id: MODEL }] },
      },
    },
  }),
  write: (path) => call('write', { path, content: 'text' }),
  order: (count) => [call('mcp__shop__order', { count })],
};

export const PROGRAMS = [claude, codex, opencode, qwen, pi];
