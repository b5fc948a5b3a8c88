import { memoize } from 'es-toolkit';
import { canonicalJson } from '../../base/hash.js';
import { shortListOf } from '../../base/wording.js';
import type { EnvironmentConfig, PlannedEnvironment, PlannedImage } from '../../domain/environment.js';
import type { ImageSubject } from '../../domain/item.js';
import type { Project } from '../../storage/project/project.js';
import { treeFolder } from '../../storage/runs/trees.js';
import type { Confinement } from '../sandbox/choose-isolation.js';
import { hiddenPaths } from '../sandbox/exclusions.js';
import type { SubjectFile } from '../sandbox/subject-files.js';
import { asConfig, customSetupOf, detect, toInstall, type Detected } from './detect.js';
import { ECOSYSTEMS } from './ecosystems/table.js';
import { imageSupply } from './images/images.js';
import { SubjectImages } from './images/subject-images.js';
import { Downloads } from './install/downloads.js';
import { Installation, type SharedInstallState } from './install/installation.js';
import { planInstalls } from './install/plan-installs.js';
import { registryAccess, variablesNamedBy } from './install/registry.js';
import { requireInImage, toolsWanted } from './needs.js';
import { imageFor, isBare } from './options.js';
import { ProjectFiles } from './project-files.js';
import { findTools, type Wanted } from './toolchains/find.js';
import { mergeVariables } from './variables.js';

export interface EnvironmentSettings extends Confinement {
  project: Project;
  keyPaths: string[];
  /** False when no command of the project's will run, so that its toolchain and dependencies are not needed. */
  runsProject: boolean;
  /** Adds what the run's agents need to an image. */
  addAgents?: (image: PlannedImage) => Promise<PlannedImage>;
  onNote?: (message: string) => void;
}

export interface SnapshotToPrepare {
  /** The id of its tree, or null for an empty workspace. */
  snapshot: string | null;
  files: SubjectFile[];
  /** It is not the project's, so nothing is detected or installed in it. */
  isForeign?: boolean;
  /** Its `node_modules` comes from a task's `packages`. */
  hasPackages?: boolean;
  /** What the set-up's hooks and servers run. One that is not installed is left to fail as it would by hand. */
  programs?: string[];
}

export interface Prepared {
  snapshot: string | null;
  /** Undefined when the system's own programs are all that it needs. */
  environment: PlannedEnvironment | undefined;
  /** Where the host's tools were found. */
  programs: Record<string, string>;
}

interface InstallJob {
  snapshot: string;
  files: ProjectFiles;
  environment: PlannedEnvironment;
  /** Identify the toolchain. */
  stamps: Record<string, string>;
  /** The ecosystems whose installs are wanted. */
  installed: Detected[];
  /** The user's own command, which takes their place. */
  custom: string | undefined;
}

/** Works out, installs and stores the environment of each snapshot of a run. */
export class Environments {
  private readonly state: SharedInstallState;
  private readonly config: EnvironmentConfig;
  private readonly imageOf: ReturnType<typeof imageSupply> | undefined;
  private readonly subjectImages: SubjectImages | undefined;
  private readonly customSetup: ReturnType<typeof customSetupOf>;
  private readonly checkImage = memoize(
    async ([image, wanted]: [PlannedImage, Wanted[]]) =>
      requireInImage(this.settings.isolation, await imageFor(this.settings.project, image), wanted),
    { getCacheKey: canonicalJson },
  );

  constructor(private readonly settings: EnvironmentSettings) {
    const { project, keyPaths, engine, onNote, addAgents = (image) => Promise.resolve(image) } = settings;
    this.state = {
      unshared: new Set(),
      warnings: new Set(),
      announced: new Set(),
      downloads: new Downloads(),
    };
    this.customSetup = customSetupOf(project);
    this.config = project.config.environment ?? {};
    this.imageOf = engine && imageSupply({ engine, onNote }, project, keyPaths, addAgents);
    this.subjectImages = engine && new SubjectImages({ engine, onNote }, project, addAgents);
  }

  get warnings(): string[] {
    const rebuilt = [...(this.subjectImages?.rebuilt ?? [])].sort();
    const ofImages = `The published image could not be pulled for ${shortListOf(rebuilt)}, so it was built here and is not the benchmark's own.`;
    return [...this.state.warnings, ...(rebuilt.length > 0 ? [ofImages] : [])];
  }

  ofImage(subject: ImageSubject): Promise<PlannedEnvironment> {
    if (!this.subjectImages)
      throw new Error(`${subject.name} needs a container engine, and none was chosen.`);
    return this.subjectImages.environmentOf(subject);
  }

  /** Removes what was kept to make the next install quicker. */
  close(): Promise<void> {
    return this.state.downloads.clear();
  }

  async prepare({
    snapshot,
    files: list,
    isForeign,
    hasPackages,
    programs: ofSetup = [],
  }: SnapshotToPrepare): Promise<Prepared> {
    const { project, runsProject } = this.settings;
    const isOwn = snapshot !== null && !isForeign && list.length > 0;
    const files = isOwn
      ? new ProjectFiles(await treeFolder(project, snapshot), list)
      : new ProjectFiles(project.root, []);

    const detected = runsProject ? await detect(files, this.config.ecosystems) : [];
    const custom = isOwn && runsProject ? await this.customSetup(detected) : undefined;
    const installed = toInstall(project, detected, hasPackages);

    const wanted = toolsWanted(
      detected,
      runsProject ? this.config : {},
      custom === undefined ? installed : [],
    );
    const optional = ofSetup.map((name) => ({ name, isOptional: true, because: '', otherwise: '' }));
    const { environment, programs, stamps } = await this.toolchainFor(
      detected,
      [...wanted, ...optional],
      files,
    );
    const { env, ...made } = isOwn
      ? await this.install({ snapshot, files, environment, stamps, installed, custom })
      : { snapshot, layers: [], env: {} };

    const finished = {
      ...environment,
      layers: made.layers,
      env: mergeVariables(environment.env, env, this.config.env),
    };
    return { snapshot: made.snapshot, environment: isBare(finished) ? undefined : finished, programs };
  }

  /** Runs a snapshot's installs, and gives what they made and the variables for the commands that follow. */
  private async install({ snapshot, files, environment, stamps, installed, custom }: InstallJob) {
    const { project, runsProject, isolation, keyPaths, onNote } = this.settings;
    const { setup } = project.config.sandbox;
    // A command of the user's own may use any package manager.
    const ecosystems =
      (custom ?? setup) ? Object.values(ECOSYSTEMS) : installed.map(({ name }) => ECOSYSTEMS[name]);
    const registries = ecosystems.map(({ registry }) => registry);
    const env = mergeVariables(environment.env, this.config.env);

    const installer = {
      storage: project,
      isolation,
      environment: { ...environment, env },
      registry: registryAccess(registries, files, project.root, process.env),
      identity: [stamps, env, environment.image?.id],
      hide: hiddenPaths(project, keyPaths),
      onNote,
    };
    const installation = new Installation(installer, files, this.state, snapshot);

    for (const glob of this.config.lockFiles?.filter((listed) => files.matching(listed).length === 0) ?? [])
      this.state.warnings.add(`"${glob}" in "environment.lockFiles" matches no committed file.`);
    for (const install of planInstalls(installed, custom, files, this.config))
      await installation.run(install);
    if (setup !== undefined)
      await installation.runOwn({
        script: setup,
        label: `sandbox.setup: "${setup}"`,
        fix: 'Fix the command.',
        folders: [],
      });

    // Yarn stops at a variable that its settings name and that is not set.
    const blanks = (runsProject ? variablesNamedBy(registries, files) : []).map((name) => ({ [name]: '' }));
    const offline = installed.map(({ install }) => install?.offline);
    return {
      snapshot: installation.snapshot,
      layers: installation.layers,
      env: mergeVariables(...blanks, ...offline),
    };
  }

  private async toolchainFor(detected: Detected[], wanted: Wanted[], files: ProjectFiles) {
    const ready = await this.imageOf?.(detected);
    for (const warning of ready?.warnings ?? []) this.state.warnings.add(warning);
    if (ready) await this.checkImage([ready.image, wanted]);

    const onHost = ready ? [] : wanted;
    const { toolchain, ...found } = await findTools(onHost, files, this.settings.project.root, process.env);

    const environment: PlannedEnvironment = {
      ...toolchain,
      path: [...detected.flatMap(({ path = [] }) => path), ...toolchain.path],
      env: mergeVariables(ready?.env, toolchain.env, ...detected.map(({ env }) => env)),
      ecosystems: detected.map(({ name }) => name),
      test: (this.settings.runsProject ? this.config.test : undefined) ?? asConfig(detected).test ?? null,
      layers: [],
      limits: this.config.limits ?? {},
      image: ready?.image,
    };
    return { ...found, environment };
  }
}
