import { stringify } from 'smol-toml';
import type { NativeAgent } from '../../definition.js';
import { launchWith, sharedSettings } from './config.js';
import { codexSetup } from './setup.js';

/** The project's own settings outrank those in the home, but not those on the command line. */
const FORCED = [
  'model_provider',
  'approval_policy',
  'sandbox_mode',
  'web_search',
  'model_reasoning_effort',
] as const;

export const nativeCodex: NativeAgent = {
  setup: codexSetup,
  usualModel: 'gpt-5.5',
  departures: ["Apps, plugins and image generation are off, since they need OpenAI's own service."],

  launch(context) {
    const settings = sharedSettings(context);
    const forced = FORCED.flatMap((key) =>
      settings[key] ? ['--config', `${key}=${JSON.stringify(settings[key])}`] : [],
    );
    return { ...launchWith(context, forced), files: { '.codex/config.toml': stringify(settings) } };
  },
};
