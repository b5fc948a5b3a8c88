import type { PlannedEnvironment } from '../../../domain/environment.js';
import { findTree, treeFolder } from '../../../storage/runs/trees.js';
import { isSetupFile } from '../../sandbox/exclusions.js';
import { snapshotId, storeCombined, storeSnapshot } from '../../sandbox/snapshot.js';
import { laidFolders } from '../layer.js';
import { ProjectFiles } from '../project-files.js';
import type { Downloads } from './downloads.js';
import { ensureOwnInstall, ownIds, type OwnInstall } from './own.js';
import type { PlannedInstall } from './plan-installs.js';
import { ensureSharedLayer, sharedLayerId, type SharedInstall } from './shared.js';
import { InstallFailure, type Installer } from './step.js';

/** What the installs of all a run's snapshots have in common. */
export interface SharedInstallState {
  /** The shared layers that could not be made from lock files alone. */
  unshared: Set<string>;
  warnings: Set<string>;
  /** The installs that the user has been told of. */
  announced: Set<string>;
  downloads: Downloads;
}

const LINKING = 'The project itself is being installed, once for each version of it…';

/** Runs one snapshot's installs in turn. Each finds what it needs stored, or stores it. */
export class Installation {
  readonly layers: string[] = [];

  constructor(
    private readonly installer: Installer,
    private readonly files: ProjectFiles,
    private readonly state: SharedInstallState,
    /** It changes as installs add to it. */
    public snapshot: string,
  ) {}

  async run({ shared, link, alone }: PlannedInstall): Promise<void> {
    if (shared && (await this.share(shared, alone))) {
      if (link && !(await this.linkWithoutSetup(link))) await this.runOwn(link, LINKING);
      return;
    }
    if (!alone) return;

    await this.runOwn(alone);
    this.state.warnings.add(
      `${alone.label} needs or makes more than dependencies, so each snapshot has its own copy of the dependencies. Add what it reads to "environment.lockFiles", and move any build to "sandbox.setup".`,
    );
  }

  async runOwn(
    install: OwnInstall,
    note = `${install.label} is running, once for each version of the project…`,
  ): Promise<void> {
    const onStart = () => this.announce(note);
    const made = await ensureOwnInstall(this.onLayers(), install, this.snapshot, this.files, onStart);
    this.snapshot = made.snapshot;
    await this.add(made.layer);
  }

  /**
   * Links the project with no set-up in it, as making a task did, and then adds the set-up. Otherwise each arm, and each
   * edit, would link every task again. False when the link must run in the snapshot itself.
   */
  private async linkWithoutSetup(link: OwnInstall): Promise<boolean> {
    if (!link.ignoresSetup) return false;

    const { storage } = this.installer;
    const all = this.files.list;
    const plain = all.filter(({ path }) => !isSetupFile(path));
    const isChanged = this.snapshot !== snapshotId(all);
    if (isChanged || plain.length === all.length) return false;

    const snapshot = await storeSnapshot(storage, plain);
    const files = new ProjectFiles(await treeFolder(storage, snapshot), plain);
    try {
      const made = await ensureOwnInstall(this.onLayers(), link, snapshot, files, () =>
        this.announce(LINKING),
      );
      this.snapshot = await storeCombined(storage, this.snapshot, made.snapshot);
      await this.add(made.layer);
      return true;
    } catch (error) {
      // A package may list a file of the set-up among its own.
      if (!(error instanceof InstallFailure) || error.wasEnded) throw error;
      return false;
    }
  }

  /** Adds the shared layer. False when `alone` must run instead: it has before, or the shared install fails. */
  private async share(shared: SharedInstall, alone: OwnInstall | undefined): Promise<boolean> {
    const { installer, files, state } = this;
    const id = sharedLayerId(installer, shared, files);

    if (alone) {
      const ranAlone = await findTree(installer.storage, ownIds(this.onLayers(), alone, this.snapshot).layer);
      if (ranAlone || state.unshared.has(id)) return false;
    }

    try {
      const onStart = () => this.announce(`${shared.label} is running…`);
      await this.add(await ensureSharedLayer(installer, shared, files, state.downloads, onStart));
      return true;
    } catch (error) {
      if (!alone || !(error instanceof InstallFailure) || error.wasEnded) throw error;
      state.unshared.add(id);
      return false;
    }
  }

  private announce(message: string): void {
    if (!this.state.announced.has(message)) this.installer.onNote?.(message);
    this.state.announced.add(message);
  }

  private async add(layer: string): Promise<void> {
    const laid = await laidFolders([await treeFolder(this.installer.storage, layer)]);
    if (laid.length > 0) this.layers.push(layer);
  }

  private onLayers(): Installer {
    const environment: PlannedEnvironment = { ...this.installer.environment, layers: [...this.layers] };
    return { ...this.installer, environment };
  }
}
