import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { assayVersion, packagePath } from '../../lib/base/package-paths.js';
import type { Cli } from '../support/cli.js';
import { writeFiles } from '../support/files.js';

export const RELEASE_FOLDER = packagePath('test', 'fixtures', 'releases', assayVersion());

/** Takes the recording machine's name and folders out of text, and out of the payloads in it. */
function anonymous(text: string, { root }: Cli): string {
  const plain = (part: string) =>
    part
      .replaceAll(dirname(root), '/project')
      .replaceAll(packagePath(), '/assay')
      .replaceAll(hostname(), 'host');
  const payload = (data: string) =>
    Buffer.from(plain(Buffer.from(data, 'base64').toString())).toString('base64');
  return plain(text).replace(/(?<="data": ")ey[^"]+/g, payload);
}

export async function keepHistory(cli: Cli, name: string, id: string): Promise<void> {
  const { stdout } = await cli.ok('temporal', 'workflow', 'show', '--workflow-id', id, '--output', 'json');
  const history: unknown = JSON.parse(anonymous(stdout, cli));
  writeFiles(RELEASE_FOLDER, { [`histories/${name}.json`]: JSON.stringify({ workflowId: id, history }) });
}

/** Copies the run `sample` to a folder of the release's. */
export function keepRun(cli: Cli, to: string): void {
  const stored = join(RELEASE_FOLDER, to);
  cpSync(cli.runFile('sample'), stored, {
    recursive: true,
    filter: (path) => !/report\.html$|leases$/.test(path),
  });

  const names = readdirSync(stored, { recursive: true, encoding: 'utf8' });
  for (const name of names.filter((each) => each.endsWith('.json')))
    writeFiles(stored, { [name]: anonymous(readFileSync(join(stored, name), 'utf8'), cli) });
}
