/** What a task asks of the host, and what it gets. A task may be a stranger's, so both need the user's consent. */
import { compact, mapValues } from 'es-toolkit';
import type { Document, KeyPath } from '../../base/document.js';
import { errorAt } from '../../base/validate.js';
import { counted, shortListOf } from '../../base/wording.js';
import type { TaskVariables } from '../../domain/environment.js';
import { ANY_HOST } from '../../domain/in-place.js';
import type { RunOptions } from '../../domain/run-options.js';
import type { NetworkSettings, TaskSettings } from './task-file.js';

const FROM_HOST = /^\$\{([^}:]+)(?::-(.*))?\}$/s;

/** A task cannot do without what the user has not given. Its message is a clause that follows the task's name. */
export class NotAgreed extends Error {}

export class Consent {
  private readonly withoutNetwork = new Set<string>();
  private readonly given = new Set<string>();
  private readonly withheld = new Set<string>();

  constructor(private readonly options: RunOptions) {}

  get allowsNetwork(): boolean {
    return this.options.allowNetwork === true;
  }

  /** The hosts that one phase of a task may reach. The first of `phases` that names a mode holds. */
  hostsFor(id: string, { environment }: TaskSettings, ...phases: NetworkSettings[]): string[] {
    const defaultMode = environment.allow_internet === false ? 'no-network' : 'public';
    const { network_mode: mode = defaultMode, allowed_hosts: listed = [] } =
      [...phases, environment].find((phase) => phase.network_mode) ?? {};

    const asked = mode === 'public' ? [ANY_HOST] : listed.map((host) => host.replace(/\.$/, ''));
    if (this.allowsNetwork || asked.length === 0) return asked;
    this.withoutNetwork.add(id);
    return [];
  }

  /** A table of variables. One that names the host's is given its default, unless the user has allowed it. */
  variablesFor(document: Document, at: KeyPath, table: Record<string, string>): TaskVariables {
    return mapValues(table, (value, key) => {
      const [, name, fallback] = FROM_HOST.exec(value) ?? [];
      if (name === undefined) return value;

      const isAllowed = this.options.allowEnv?.includes(name) ?? false;
      const isSet = process.env[name] !== undefined;
      if (isSet) (isAllowed ? this.given : this.withheld).add(name);
      if (isAllowed && isSet) return { host: name };
      if (fallback !== undefined) return fallback;

      if (isAllowed)
        throw errorAt(
          document,
          [...at, key],
          `the task needs the variable ${name}, which is not set. Set it.`,
        );
      throw new NotAgreed(
        `asks for your variable ${name} (${[...at, key].join('.')}), which --allow-env ${name} gives`,
      );
    });
  }

  warnings(): string[] {
    const { withoutNetwork, withheld, given } = this;

    return compact([
      withoutNetwork.size > 0 &&
        `The network is withheld from ${counted(withoutNetwork.size, 'task')} that would have it under Harbor. --allow-network gives it.`,
      withheld.size > 0 &&
        `Tasks get their defaults in place of your ${shortListOf([...withheld])}. --allow-env gives yours.`,
      given.size > 0 &&
        `Tasks can read your ${shortListOf([...given])}. What they spend with a key is outside the cap.`,
    ]);
  }
}
