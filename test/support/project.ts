import { Cli, type Environment } from './cli.js';
import { startProvider, type ProviderOptions, type Script, type ScriptedProvider } from './provider.js';
import { atEnd, scratchFolder, scratchRepository, type Files } from './scratch.js';

/** A committed repository to run `assay` in. Its service is stopped after the file's last test. */
export function testProject(files: Files, env: Environment = {}): Cli {
  const cli = new Cli(scratchRepository(files), scratchFolder(), env);
  atEnd(() => cli.assay('down'));
  return cli;
}

/** A scripted provider that is closed after the file's last test. */
export async function testProvider(script: Script, options?: ProviderOptions): Promise<ScriptedProvider> {
  const provider = await startProvider(script, options);
  atEnd(() => provider.close());
  return provider;
}
