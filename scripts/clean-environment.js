import { fileURLToPath } from 'node:url';

const FOREIGN =
  /^(ANTHROPIC|OPENAI|GEMINI|GOOGLE|GCLOUD|CLOUD_ML|AZURE|OLLAMA|CLAUDE|CODEX|COPILOT|OPENCODE|LLM|AGENT_LLM|EVAL_JUDGE|AWS|HF|TEMPORAL|OTEL|BENCH|MEOWKIT)_|^ASSAY_BUDGET|_API_KEY$|^(GH|GITHUB)_TOKEN$|^npm_config_userconfig$/;

/** Removes the developer's own keys and endpoints, so that no test can spend or reach them. */
export default function cleanEnvironment() {
  for (const name of Object.keys(process.env)) {
    if (FOREIGN.test(name)) Reflect.deleteProperty(process.env, name);
  }

  // Tests have fresh homes, so the programs that Assay installs need a place that outlasts them.
  process.env.ASSAY_CACHE_DIR ??= fileURLToPath(new URL('../.cache/tools', import.meta.url));
}
