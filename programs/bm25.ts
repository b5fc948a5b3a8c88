import { InputError, messageOf } from '../lib/base/input-error.js';
import { buildIndex } from '../lib/runtime/bm25/build.js';
import { parseChunking } from '../lib/runtime/bm25/chunking.js';
import { serveIndex } from '../lib/runtime/bm25/server.js';
import { textFilesOf } from '../lib/runtime/bm25/text-files.js';

function folderIn(variable: string): string {
  const folder = process.env[variable];
  if (!folder) throw new InputError(`${variable} is not set. Set it to a folder.`);
  return folder;
}

async function main(command: string | undefined): Promise<void> {
  if (command === 'serve') return serveIndex(folderIn('ASSAY_INDEX_DIR'));
  if (command !== 'build') throw new InputError('Usage: bm25.mjs build|serve');

  const chunking = parseChunking(process.env.ASSAY_CHUNKING);
  const subject = textFilesOf(folderIn('ASSAY_SUBJECT_DIR'));
  const { files, chunks } = await buildIndex(subject, folderIn('ASSAY_INDEX_DIR'), chunking);
  process.stdout.write(`Indexed ${files.length} files as ${chunks} chunks.\n`);
}

main(process.argv[2]).catch((error: unknown) => {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exitCode = 1;
});
