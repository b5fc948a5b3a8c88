import { dirname, join } from 'node:path';
import { stringify } from 'smol-toml';
import { objectOf, objectsOf, parseJson } from '../../../../base/json.js';
import { needsAgentSandbox } from '../../../../domain/sandbox.js';
import { gatewayOf, serverEntries, type LaunchContext } from '../../definition.js';
import { grantsAny } from '../../grant.js';

const KEY_VARIABLE = 'ASSAY_GATEWAY_KEY';
const CATALOGUE_FILE = '.codex/models.json';

/** Each of these needs OpenAI's own service, leaves a process behind, or hides a request from the gateway. */
const ALWAYS_OFF = [
  ...['apps', 'plugins', 'remote_plugin', 'api_key_model_discovery', 'image_generation', 'tool_suggest'],
  ...['daemon_auto_start', 'daemon_updates', 'unbounded_connection_retries', 'enable_request_compression'],
];
/** Each of these adds a tool or a process. */
const EXTRAS = ['model_catalog_lookup', 'shell_snapshot', 'view_image', 'goals', 'sleep_tool'];

const switchedOff = (features: string[]) => Object.fromEntries(features.map((feature) => [feature, false]));

/**
 * Codex's model catalogue, changed so that tools are sent as a plain list. By default most of its models get one tool
 * that runs code to call the others, and those calls cannot be audited.
 */
function plainCatalogue({ install, grant }: LaunchContext): string {
  const models = objectsOf(objectOf(parseJson(install.catalogue ?? '')).models).map((model) => ({
    ...model,
    tool_mode: null,
    multi_agent_version: null,
    use_responses_lite: false,
    experimental_supported_tools: [],
    supports_search_tool: grant.toolSearch,
    ...(!grantsAny(grant, 'Write', 'Edit') && { apply_patch_tool_type: null }),
  }));
  return JSON.stringify({ models });
}

function sandboxSettings({ grant, capabilities, answerFile, allowHosts }: LaunchContext) {
  // Codex's own sandbox is off when Assay's is enough or is waived. It would add nothing, and block the allowed hosts.
  if (!needsAgentSandbox(capabilities)) return { sandbox_mode: 'danger-full-access' };
  if (!grantsAny(grant, 'Bash', 'Write', 'Edit')) return { sandbox_mode: 'read-only' };

  return {
    sandbox_mode: 'workspace-write',
    sandbox_workspace_write: {
      writable_roots: answerFile ? [dirname(answerFile)] : [],
      exclude_slash_tmp: true,
      network_access: allowHosts.length > 0,
    },
  };
}

function provider(context: LaunchContext) {
  return {
    name: 'assay',
    base_url: `${gatewayOf(context).url}/v1`,
    wire_api: 'responses',
    ...(context.login ? { requires_openai_auth: true } : { env_key: KEY_VARIABLE }),
  };
}

/** The settings of every start. */
export function sharedSettings(context: LaunchContext) {
  const { grant, folders } = context;

  return {
    model_provider: 'assay',
    model_providers: { assay: provider(context) },
    // On a login, Codex asks ChatGPT for the account's settings, which would stall for seconds with no network.
    chatgpt_base_url: gatewayOf(context).url,
    ...(grant.effort && { model_reasoning_effort: grant.effort }),
    approval_policy: 'never',
    ...sandboxSettings(context),
    check_for_update_on_startup: false,
    web_search: 'disabled',
    analytics: { enabled: false },
    feedback: { enabled: false },
    otel: { exporter: 'none', metrics_exporter: 'none' },
    ...(grant.instructions
      ? { projects: { [folders.workspace]: { trust_level: 'trusted' } } }
      : { project_doc_max_bytes: 0 }),
    features: switchedOff(ALWAYS_OFF),
    // Unless a server is required, Codex starts without one that is slow.
    mcp_servers: serverEntries(context, (url) => ({
      url,
      required: true,
      default_tools_approval_mode: 'approve',
    })),
  };
}

function settings(context: LaunchContext) {
  const { grant, folders } = context;

  return {
    ...sharedSettings(context),
    model_catalog_json: join(folders.home, CATALOGUE_FILE),
    allow_login_shell: false,
    agents: { enabled: false },
    tools: { experimental_request_user_input: { enabled: false }, update_plan: { enabled: false } },
    skills: { include_instructions: grant.instructions, bundled: { enabled: false } },
    features: {
      ...switchedOff([...ALWAYS_OFF, ...EXTRAS]),
      shell_tool: grant.builtins.length > 0,
      hooks: grant.instructions,
    },
  };
}

/** The arguments and variables of every start. */
export function launchWith(context: LaunchContext, args: string[]) {
  return {
    args: [
      ...['exec', '--json', '--skip-git-repo-check', '--model', context.model],
      ...args,
      ...(context.grant.instructions ? ['--dangerously-bypass-hook-trust'] : []),
      ...(context.continuation > 0 ? ['resume', '--last'] : []),
      '-',
    ],
    env: { CODEX_HOME: `${context.folders.home}/.codex`, [KEY_VARIABLE]: gatewayOf(context).token },
  };
}

export function codexFiles(context: LaunchContext): Record<string, string> {
  return { '.codex/config.toml': stringify(settings(context)), [CATALOGUE_FILE]: plainCatalogue(context) };
}
