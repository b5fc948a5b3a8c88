import type { Command } from 'commander';
import { execa } from 'execa';
import { temporalBinary, userVariables } from '../../worker/temporal-binary.js';
import { projectOf, withExample } from '../arguments.js';
import { openLink, withLink } from '../link.js';
import { EXIT, note } from '../terminal.js';

export function define(command: Command): void {
  withExample(
    command,
    'assay temporal workflow list',
    'assay temporal workflow query --workflow-id nightly --name progress',
  )
    .argument('[args...]', 'the arguments of the Temporal CLI')
    .allowUnknownOption();

  command.action(async (args: string[]) => {
    const link = openLink(await projectOf(command), { onNote: note });
    const address = await withLink(link, (opened) => Promise.resolve(opened.address));

    const env = { ...userVariables(), TEMPORAL_ADDRESS: address };
    const options = { stdio: 'inherit', reject: false, env } as const;
    process.exitCode = (await execa(await temporalBinary(note), args, options)).exitCode ?? EXIT.refused;
  });
}
