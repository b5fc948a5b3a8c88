import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach } from '@jest/globals';
import { Cli, type Environment } from './cli.js';
import { startProvider, type ProviderOptions, type Script, type ScriptedProvider } from './provider.js';
import { atEnd, scratchFolder, scratchRepository, type Files } from './scratch.js';

/** The projects that the running test has made. Null between tests. */
let ofThisTest: Cli[] | null = null;

beforeEach(() => {
  ofThisTest = [];
});

// An idle service takes processor time from the tests that follow.
afterEach(async () => {
  const made = ofThisTest ?? [];
  ofThisTest = null;
  await Promise.all(made.map(stopService));
});

async function stopService(cli: Cli): Promise<void> {
  if (existsSync(join(cli.root, '.assay', 'service.json'))) await cli.assay('down');
}

/** A committed repository to run `assay` in. Its service is stopped after the test, or the file, that made it. */
export function testProject(files: Files, env: Environment = {}): Cli {
  const cli = new Cli(scratchRepository(files), scratchFolder(), env);
  ofThisTest?.push(cli);
  atEnd(() => stopService(cli));
  return cli;
}

/** A scripted provider that is closed after the file's last test. */
export async function testProvider(script: Script, options?: ProviderOptions): Promise<ScriptedProvider> {
  const provider = await startProvider(script, options);
  atEnd(() => provider.close());
  return provider;
}
