import { readFile, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { BuildFailure, BuildOptions } from 'esbuild';
import { contentKey } from '../../base/hash.js';
import { InputError, messageOf } from '../../base/input-error.js';
import type { ExtensionPart } from '../../domain/extension.js';
import type { Project } from '../../storage/project/project.js';
import { ensureTree } from '../../storage/runs/trees.js';

export const BUNDLE_FILE = 'extension.mjs';

/** An extension module with all that it imports, stored as a tree. */
export interface Bundle {
  /** The module's path, as the configuration gives it. */
  file: string;
  tree: string;
}

/** CommonJS packages call `require`, which an ES module does not have. */
const REQUIRE_BANNER =
  "import{createRequire as bannerRequire}from'node:module';const require=bannerRequire(import.meta.url);";

async function build(root: string, options: BuildOptions) {
  const esbuild = await import('esbuild');

  return esbuild.build({
    absWorkingDir: root,
    outfile: BUNDLE_FILE,
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    logLevel: 'silent',
    ...options,
    write: false,
    metafile: true,
  });
}

function describeFailure(error: unknown, file: string): InputError {
  const [first] = (error as Partial<BuildFailure>).errors ?? [];
  const place = first?.location && first.location.file !== '<stdin>' ? first.location : { file };
  const reason = (first?.text ?? messageOf(error)).replace(/\.$/, '');
  return new InputError(
    `the extension cannot be loaded: ${reason}. Fix it, or install what it imports.`,
    place,
  );
}

/**
 * Makes one file of a module and its imports, so that a worker needs no checkout and no installed package.
 * With `part`, the bundle leaves out the code that only the other exports use.
 */
export async function storeBundle(project: Project, file: string, part?: ExtensionPart): Promise<Bundle> {
  const path = resolve(project.root, file);
  // One default export serves for ES modules and for CommonJS, whose exports cannot be named in advance.
  const from = JSON.stringify(path);
  const contents = part
    ? `import { ${part} } from ${from}; export default { ${part} };`
    : `import * as all from ${from}; export default all;`;

  const { outputFiles } = await build(project.root, {
    stdin: { contents, resolveDir: project.root },
    define: { __filename: 'import.meta.filename', __dirname: 'import.meta.dirname' },
    banner: { js: REQUIRE_BANNER },
    sourcemap: 'linked',
    sourcesContent: false,
  }).catch((error: unknown) => {
    throw describeFailure(error, file);
  });

  const tree = `extension-${contentKey([await readFile(path, 'utf8'), outputFiles.map(({ text }) => text)])}`;
  await ensureTree(project, tree, async (folder) => {
    for (const output of outputFiles) await writeFile(join(folder, basename(output.path)), output.contents);
  });
  return { file, tree };
}

/** The files of the repository that a script imports, directly or not. None when it cannot be parsed. */
export async function importedFiles(root: string, script: string): Promise<string[]> {
  if (!/\.[cm]?[jt]s$/.test(script)) return [];

  // A build error is ignored, since running the script gives a better message.
  const built = await build(root, {
    entryPoints: [resolve(root, script)],
    packages: 'external',
    preserveSymlinks: true,
  }).catch(() => null);
  return Object.keys(built?.metafile.inputs ?? {});
}
