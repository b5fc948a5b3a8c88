import type { Spend } from '../../lib/storage/runs/ledger.js';
import type { Counts } from './servers.js';

export const KEY = 'sk-made-up-key-for-llama';
export const PRICE = { input: 0.1, output: 0.4 };

/** Made-up facts, which no model can know without the file. */
const FACTS = {
  'billing service': 'Marigold',
  'search service': 'Tamarind',
  'mail service': 'Obsidian',
  'login service': 'Juniper',
  'image service': 'Pelican',
  'report service': 'Saffron',
  'backup service': 'Walrus',
  'chat service': 'Quartz',
  'map service': 'Lantern',
  'video service': 'Harbor',
};

/** A repository that says who owns each service, with a question about each and this configuration. */
export function teamsProject(config: object) {
  const facts = Object.entries(FACTS);

  return {
    'docs/teams.md': facts.map(([service, team]) => `The ${service} is owned by team ${team}.\n`).join(''),
    'assay/questions/teams.json': facts.map(([service, team], index) => ({
      id: `Q${index + 1}`,
      cls: 'lookup',
      prompt: `Which team owns the ${service}? Answer in one short sentence.`,
      checklist: [
        { id: 'f1', desc: `says that it is team ${team}`, match: { type: 'any-of', value: [team] } },
      ],
    })),
    'assay/config.json': {
      defaults: { agents: ['api'], reps: 1, concurrency: 1, maxOutputTokens: 256 },
      arms: { bare: { allowedTools: [] }, shown: { allowedTools: [], inject: ['docs/teams.md'] } },
      ...config,
    },
  };
}

/** What llama.cpp counts: fresh input, and output. */
export function countsOf(calls: Pick<Spend, 'usage'>[]): Counts {
  const total = (bucket: keyof Counts) => calls.reduce((sum, { usage }) => sum + (usage?.[bucket] ?? NaN), 0);
  return { input: total('input'), output: total('output') };
}
