import { posix } from 'node:path';
import { uniq } from 'es-toolkit';
import { captured } from '../../base/lists.js';
import { isSetupFile } from '../sandbox/exclusions.js';
import type { Component } from './component.js';
import { pathsOf, type Resolved, type SetupTree } from './tree.js';

/** The ways in which a command names the project's root. */
const ROOT =
  /\$\{?(\w+_PROJECT_DIR|workspaceFolder|PWD)(:-[^}]*)?\}?|\$\((git rev-parse --show-toplevel|pwd)\)/g;
const PLUGIN_ROOT = /\$\{?(\w*PLUGIN_ROOT|extensionPath)\}?/g;
const SHELL_WORD = /(?:"[^"]*"|'[^']*'|[^\s"';|&()<>])+|[;|&\n(]/g;

export const SCRIPT = /\.([cm]?[jt]s|py|(ba|z)?sh|rb|pl|php|go|jar)$/;
const INTERPRETER =
  /^(node|tsx|ts-node|bun|deno|python[\d.]*|uv|(ba|z)?sh|source|\.|ruby|perl|php|go|java|exec|env|timeout)$/;
const DATA = /\.(md|txt|json|ya?ml|toml)$/;

const MOST_FOLLOWED = 200;
const EXTENSIONS = ['', '.js', '.mjs', '.cjs', '.ts', '.py', '/index.js', '/index.ts', '/__init__.py'];
const RELATIVE_IMPORT = /(?:from|import|require)\s*\(?\s*['"](\.\.?\/[^'"]+)['"]/g;
const PYTHON_IMPORT = /^\s*(?:from|import)\s+\.?([\w.]+)/gm;
/** How a shell script names a file beside itself, as in `$(dirname "$0")/lib.sh`. */
const SHELL_NEIGHBOUR = /(?:\)|\}|\$\w+|\s\.)"?\/([\w./-]+\.\w+)/g;

/** The simple commands of a line of shell, each as its words. */
export function commandsIn(line: string): string[][] {
  const commands: string[][] = [[]];

  for (const word of line.replace(ROOT, '.').match(SHELL_WORD) ?? []) {
    if (/^[;|&\n(]$/.test(word)) commands.push([]);
    else commands.at(-1)?.push(word.replace(/["']/g, ''));
  }
  return commands.map((words) => words.filter((word) => !/^\w+=/.test(word)));
}

/** The scripts that a shell script runs by their paths from the project's root, which is where an agent starts it. */
function scriptsRunBy(tree: SetupTree, text: string): Resolved[] {
  return commandsIn(text.replace(/^\s*#.*/gm, '')).flatMap((words) => {
    const program = words.find(
      (word) => !/^(if|then|elif|else|do|while|!|\{|-.*|\d+)$/.test(word) && !INTERPRETER.test(word),
    );
    return (program && /\/|\.\w*sh$/.test(program) && tree.find(program)) || [];
  });
}

async function referencesOf(tree: SetupTree, script: string): Promise<Resolved[]> {
  const text = await tree.text(script);
  const modules = script.endsWith('.py') ? captured(text, PYTHON_IMPORT) : [];
  const names = [
    ...captured(text, RELATIVE_IMPORT),
    ...modules.map((name) => name.replaceAll('.', '/')),
    ...captured(text, SHELL_NEIGHBOUR),
  ];

  const beside = names.flatMap((name) => {
    const path = posix.join(posix.dirname(script), name);
    const spellings = [...EXTENSIONS.map((extension) => path + extension), path.replace(/\.js$/, '.ts')];
    return spellings.map((spelling) => tree.find(spelling)).find(Boolean) ?? [];
  });
  const isShell = /\.(ba|z)?sh$/.test(script) || /^#!.*sh\b/.test(text);
  return [...beside, ...(isShell ? scriptsRunBy(tree, text) : [])];
}

async function withReferences(tree: SetupTree, script: Resolved): Promise<Resolved[]> {
  const found = new Map([[script.path, script]]);

  for (const path of found.keys()) {
    if (found.size >= MOST_FOLLOWED || DATA.test(path)) continue;
    for (const other of await referencesOf(tree, path)) found.set(other.path, other);
  }
  return [...found.values()];
}

/**
 * The files that some commands run or read. A script that loads other files of the project counts as the project's,
 * so that a task from history gets them all from one commit.
 */
export async function filesOfCommands(
  tree: SetupTree,
  commands: string[][],
  { cwd = '.', plugin = '.' }: { cwd?: string; plugin?: string },
): Promise<Pick<Component, 'paths' | 'borrowed'>> {
  const paths: string[] = [];
  const borrowed: string[] = [];

  for (const words of commands) {
    let awaitsScript = true;

    for (const [index, word] of words.entries()) {
      const path = word
        .replace(/^--?[\w-]+=/, '')
        .replace(ROOT, '.')
        .replace(PLUGIN_ROOT, plugin);
      const file = tree.find(posix.join(cwd, path)) ?? tree.find(path);
      if (index === 0 && !file && !/^(npx|pnpm|yarn|poetry)$/.test(word))
        awaitsScript = INTERPRETER.test(posix.basename(word));
      if (!file) continue;

      const isRun =
        index === 0 ||
        (awaitsScript && words.slice(0, index).some((each) => INTERPRETER.test(posix.basename(each))));
      if (isRun && (index === 0 || !DATA.test(path))) {
        const all = await withReferences(tree, file);
        const standsAlone = all.every((each) => each === file || isSetupFile(each.path));
        (standsAlone ? paths : borrowed).push(...pathsOf(...all));
        awaitsScript = false;
      } else if (DATA.test(path)) {
        borrowed.push(...pathsOf(file));
      }
    }
  }
  return { paths: uniq(paths), borrowed: uniq(borrowed) };
}
