/** The Dockerfile of an exported task: the project's toolchain, the task's files and their dependencies. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findPackage } from '../../base/find-package.js';
import { objectOf, parseJson, textOf } from '../../base/json.js';
import { known } from '../../base/lists.js';
import { packagePath } from '../../base/package-paths.js';
import { PLACEHOLDER } from '../../domain/environment.js';
import { customSetupOf, detect, toInstall, type Detected } from '../../runtime/environment/detect.js';
import { script } from '../../runtime/environment/ecosystem.js';
import { qualified } from '../../runtime/environment/images/build.js';
import { detectedRecipe } from '../../runtime/environment/images/detected.js';
import { readDockerfile } from '../../runtime/environment/images/dockerfile.js';
import { ADD_GIT } from '../../runtime/environment/images/equip.js';
import { describedIn } from '../../runtime/environment/images/named.js';
import type { ProjectFiles } from '../../runtime/environment/project-files.js';
import { mergeVariables } from '../../runtime/environment/variables.js';
import { OWN_PROGRAMS } from '../../runtime/sandbox/container/protocol.js';
import { CONFINED_FOLDERS, CONFINED_ROOT } from '../../runtime/sandbox/layout.js';
import type { SubjectFile } from '../../runtime/sandbox/subject-files.js';
import { NOTE_FILES } from '../../runtime/sandbox/work/own-git.js';
import type { Project } from '../../storage/project/project.js';

export const WORKSPACE_ARCHIVE = 'assay-workspace.tar.gz';
export const PACKAGES_ARCHIVE = 'assay-packages.tar.gz';

const NODE_IMAGE = qualified('node:20-bookworm-slim');
const PARSER = '@vscode/tree-sitter-wasm';

export interface ImageNeeds {
  /** Null when they are not the project's, so that nothing is detected or installed. */
  files: ProjectFiles | null;
  hasPackages: boolean;
  /** The verifier must parse source files, to take out the tests inside them. */
  needsParser: boolean;
}

/** In the form of JSON, a command needs no quoting and may have several lines. */
const runLine = (shell: string) => `RUN ${JSON.stringify(['sh', '-c', shell])}`;

function envLine(name: string, value: string): string {
  const placed = value.replace(PLACEHOLDER, (_all, folder: 'workspace' | 'home' | 'store') =>
    folder === 'home' ? '/root' : CONFINED_FOLDERS[folder],
  );
  const quoted = placed.replace(/["\\$]/g, '\\$&').replaceAll('\n', ' ');
  return `ENV ${name}="${name === 'PATH' ? `${quoted}:$PATH` : quoted}"`;
}

function parserLines(): { stage: string[]; copy: string[] } {
  const manifest = readFileSync(join(findPackage(PARSER, packagePath()) ?? '', 'package.json'), 'utf8');
  const wanted = `${PARSER}@${textOf(objectOf(parseJson(manifest)).version)}`;
  const folder = `${CONFINED_ROOT}/node_modules`;

  return {
    stage: [`FROM ${NODE_IMAGE} AS assay-parser`, `RUN npm install --prefix ${CONFINED_ROOT} ${wanted}`],
    copy: [`COPY --from=assay-parser ${folder} ${folder}`],
  };
}

export class HarborImages {
  private readonly customSetup: ReturnType<typeof customSetupOf>;

  constructor(
    private readonly project: Project,
    private readonly keyPaths: string[],
  ) {
    this.customSetup = customSetupOf(project);
  }

  /** The Dockerfile's text, and the project's files that it copies. */
  async dockerfileFor({
    files,
    hasPackages,
    needsParser,
  }: ImageNeeds): Promise<{ text: string; copied: SubjectFile[] }> {
    const { environment = {} } = this.project.config;
    const detected = files ? await detect(files, environment.ecosystems) : [];
    const base = await this.baseOf(detected);
    const parser = needsParser ? parserLines() : { stage: [], copy: [] };

    const { PATH = '', ...variables } = mergeVariables(
      base.env,
      ...detected.map(({ env }) => env),
      environment.env,
    );
    const folders = [...PATH.split(':'), ...detected.flatMap((found) => found.path ?? [])];
    // `envLine` adds `$PATH` itself, and would escape any other variable.
    const path = folders.filter((folder) => folder !== '' && !folder.includes('$'));

    const lines = [
      ...base.lines,
      'USER root',
      runLine(`git --version || ${ADD_GIT}`),
      `COPY --from=${NODE_IMAGE} /usr/local/bin/node ${OWN_PROGRAMS}/node`,
      ...parser.copy,
      ...Object.entries(variables).map(([name, value]) => envLine(name, value)),
      ...(path.length > 0 ? [envLine('PATH', path.join(':'))] : []),
      `WORKDIR ${CONFINED_FOLDERS.workspace}`,
      `ADD ${WORKSPACE_ARCHIVE} ./`,
      ...(hasPackages ? [`ADD ${PACKAGES_ARCHIVE} node_modules/`] : []),
      ...(files ? await this.installs(detected, hasPackages) : []).map(runLine),
      runLine(NOTE_FILES),
    ];

    // A stage goes after the arguments that a Dockerfile declares for its `FROM`.
    const firstStage = lines.findIndex((line) => /^\s*FROM\s/i.test(line));
    return { text: `${lines.toSpliced(firstStage, 0, ...parser.stage).join('\n')}\n`, copied: base.copied };
  }

  private async baseOf(detected: Detected[]) {
    const { project, keyPaths } = this;
    const { source, env = {} } = (await describedIn(project)) ?? {};
    if (!source) return { lines: detectedRecipe(detected).lines, env, copied: [] };
    if ('image' in source) return { lines: [`FROM ${qualified(source.image)}`], env, copied: [] };

    if (source.target !== undefined || Object.keys(source.args ?? {}).length > 0) {
      const problem =
        'Harbor builds with no arguments or target. Build the image, and name it in "environment.image".';
      throw project.errorAt(['environment', 'devcontainer'], problem);
    }
    const { text, files } = await readDockerfile(project, source, keyPaths);
    return { lines: text.trimEnd().split('\n'), env, copied: files };
  }

  private async installs(detected: Detected[], hasPackages: boolean): Promise<string[]> {
    const installs = known(toInstall(this.project, detected, hasPackages).map(({ install }) => install));
    const custom = await this.customSetup(detected);
    const own = known([this.project.config.sandbox.setup]);

    if (custom === undefined)
      return [
        ...installs.map(({ start = '', byHand }) =>
          byHand.startsWith(start) ? byHand : script(start, byHand),
        ),
        ...own,
      ];
    const links = installs.flatMap(({ link, linksAfterAnySetup }) => (linksAfterAnySetup && link) ?? []);
    return [script(...known(installs.map(({ start }) => start)), custom, ...links), ...own];
  }
}
