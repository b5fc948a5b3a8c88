import { createHash } from 'node:crypto';
import { chmod, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';

const SOURCE_FOLDERS = ['activities', 'client', 'lib', 'programs', 'worker', 'workflows'];
const BROWSER_FOLDER = 'lib/report/browser';
const node = { platform: 'node', format: 'esm', target: 'node20', logLevel: 'warning' };

async function sourcesIn(folder) {
  const names = await readdir(folder, { recursive: true });
  return names.filter((name) => /\.(ts|css)$/.test(name)).map((name) => join(folder, name));
}

async function hashOf(files) {
  const hash = createHash('sha256');
  for (const file of files) hash.update(file).update(await readFile(file));
  return hash.digest('hex').slice(0, 16);
}

/** A few chunks load in a fraction of the time of hundreds of modules, and every command pays that time. */
function bundleEntries() {
  return build({
    ...node,
    entryPoints: ['client/main.ts', 'client/index.ts', 'worker/service-main.ts'],
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    packages: 'external',
  });
}

/** Programs run inside sandboxes, which cannot see node_modules, so each becomes one file. */
function bundlePrograms(sources) {
  return build({
    ...node,
    entryPoints: sources.filter((file) => /^programs\/[^/]+\.ts$/.test(file)),
    outdir: 'dist/programs',
    outExtension: { '.js': '.mjs' },
    bundle: true,
    minify: true,
    // The UMD build of jsonc-parser hides its imports from a bundler.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    banner: {
      js: "import{createRequire as bannerRequire}from'node:module';const require=bannerRequire(import.meta.url);",
    },
  });
}

/** The script and styles that the HTML report and its charts carry inside them. */
function bundleBrowser() {
  return build({
    entryPoints: ['main.ts', 'page.css', 'charts.css'].map((name) => join(BROWSER_FOLDER, name)),
    outdir: 'dist/browser',
    bundle: true,
    minify: true,
    logLevel: 'warning',
  });
}

async function bundleWorkflows() {
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const { code } = await bundleWorkflowCode({
    workflowsPath: join(process.cwd(), 'workflows/index.ts'),
    logger: new DefaultLogger('ERROR'),
  });
  await writeFile('dist/workflow-bundle.js', code);
}

const sources = (await Promise.all(SOURCE_FOLDERS.map(sourcesIn))).flat().sort();
const buildId = await hashOf([...sources, 'package.json', 'scripts/build.js']);
const built = await readFile('dist/build-id', 'utf8').catch(() => '');

if (built !== buildId) {
  await rm('dist', { recursive: true, force: true });
  await Promise.all([bundleEntries(), bundlePrograms(sources), bundleBrowser(), bundleWorkflows()]);
  await chmod('dist/client/main.js', 0o755);
  await writeFile('dist/build-id', buildId);
}
