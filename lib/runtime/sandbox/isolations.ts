import type { Plan } from '../../domain/plan.js';
import type { Isolation, SandboxCapabilities } from '../../domain/sandbox.js';

interface IsolationKind {
  capabilities: SandboxCapabilities;
  /** What a report must say about results that were made under it. */
  caveat?: string;
}

/** Every kind of isolation, the weakest first. */
const ISOLATIONS: Record<Isolation, IsolationKind> = {
  none: {
    capabilities: { waivesProtection: true },
    caveat: 'Not for publication: the agent ran with no sandbox, so it could have read the answer key.',
  },
  copy: {
    capabilities: {},
    caveat:
      'Isolation was "copy", which is weaker than "namespace": the agent had a private copy, but the host and the network were in reach.',
  },
  namespace: {
    capabilities: { confinesFiles: true, confinesNetwork: true, limitsResources: true },
  },
  container: {
    capabilities: { confinesFiles: true, confinesNetwork: true, limitsResources: true, hasOwnRoot: true },
  },
};

/** The isolation that works on every host. */
export const PORTABLE_ISOLATION: Isolation = 'copy';

/** A plan of imported answers names no isolation, but its judge may still need a sandbox. */
export function isolationOf(plan: Pick<Plan, 'isolation'>): Isolation {
  return plan.isolation ?? PORTABLE_ISOLATION;
}

export function capabilitiesOf(isolation: Isolation): SandboxCapabilities {
  return ISOLATIONS[isolation].capabilities;
}

export function isolationCaveats(used: ReadonlySet<string | null>): string[] {
  return Object.entries(ISOLATIONS).flatMap(([name, { caveat }]) =>
    used.has(name) && caveat ? [caveat] : [],
  );
}
