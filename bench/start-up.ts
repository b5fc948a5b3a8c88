import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { packagePath } from '../lib/base/package-paths.js';
import { writeFiles } from '../test/support/files.js';
import { scriptedFiles, timeRun } from './cells.js';
import { ratioOf, repeat, secondsFor, type Figure } from './figure.js';
import { withProject } from './project.js';

/** The newest release that runs on Node 20. */
const PROMPTFOO = 'promptfoo@0.121.20';
const QUIET = {
  PROMPTFOO_DISABLE_TELEMETRY: '1',
  PROMPTFOO_DISABLE_UPDATE: '1',
  PROMPTFOO_DISABLE_SHARING: '1',
};

const NO_OP_TEST = {
  prompts: ['Where?'],
  providers: ['exec: echo src/answer.txt'],
  tests: [{ assert: [{ type: 'contains', value: 'answer' }] }],
};

async function installPromptfoo(): Promise<string> {
  const prefix = packagePath('.cache', 'promptfoo');
  const program = `${prefix}/node_modules/.bin/promptfoo`;
  if (!existsSync(program))
    await execa('npm', [
      'install',
      '--prefix',
      prefix,
      '--ignore-scripts',
      '--no-audit',
      '--legacy-peer-deps',
      PROMPTFOO,
    ]);
  return program;
}

export async function measureColdStart(samples: number): Promise<Figure[]> {
  const promptfoo = await installPromptfoo();

  const pairs = await repeat(samples, () =>
    withProject(scriptedFiles(1), async (cli) => {
      const ours = await timeRun(cli, 'cold');
      await cli.ok('down');

      writeFiles(cli.root, { 'promptfooconfig.json': NO_OP_TEST });
      const options = { cwd: cli.root, env: { ...cli.env, ...QUIET }, extendEnv: false };
      // With no network, it can tell nobody that it ran.
      const offline = ['--map-root-user', '--net', promptfoo, 'eval', '--no-cache'];
      return [ours, await secondsFor(() => execa('unshare', offline, options))] as const;
    }),
  );
  return [ratioOf('One cell from a cold start, over promptfoo', pairs)];
}

export function measureCommands(samples: number): Promise<Figure[]> {
  return withProject(scriptedFiles(16), async (cli) => {
    await timeRun(cli, 'small');
    await cli.ok('down');
    const figures: Figure[] = [];

    for (const command of ['--help', 'status', 'report']) {
      const pair = async () =>
        [
          await secondsFor(() => cli.ok(command)),
          await secondsFor(() => execa(process.execPath, ['-e', '0'], { env: cli.env, extendEnv: false })),
        ] as const;
      figures.push(
        ratioOf(`\`assay ${command}\`, over \`node -e 0\``, await repeat(samples * 3, pair), { atMost: 8 }),
      );
    }
    return figures;
  });
}
