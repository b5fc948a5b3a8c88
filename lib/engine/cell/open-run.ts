import { InputError } from '../../base/input-error.js';
import type { HeldAttempt } from '../../domain/attempt.js';
import { parseCellId, type CellIdentity } from '../../domain/cell-id.js';
import type { Item } from '../../domain/item.js';
import type { ArmSubject, Plan, PlannedArm } from '../../domain/plan.js';
import { BackendPool } from '../../runtime/backends/pool.js';
import { Budget } from '../../storage/runs/budget.js';
import { Claims } from '../../storage/runs/claims.js';
import { Leases } from '../../storage/runs/leases.js';
import type { RunStore, Storage } from '../../storage/runs/run-store.js';
import { LiveViews } from '../../storage/runs/views.js';

/** One process's state for a run, shared by all the cells in that process. */
export interface OpenRun {
  run: RunStore;
  storage: Storage;
  plan: Plan;
  /** The user's repository, or the worker's own folder when it has no checkout. */
  root: string;
  items: ReadonlyMap<string, Item>;
  leases: Leases;
  budget: Budget;
  claims: Claims;
  backends: BackendPool;
  views: LiveViews;
  /** Finished attempts that could not be stored yet, as when the disk is full. Keyed by cell id. */
  unsaved: Map<string, HeldAttempt>;
}

/** `draft` stands in for the stored plan, for a command that has yet to store it. */
export async function openRun(run: RunStore, root: string, draft?: Plan): Promise<OpenRun> {
  const plan = draft ?? (await run.plan());
  const leases = new Leases(run);

  return {
    run,
    storage: run.storage,
    plan,
    root,
    items: new Map(plan.items.map((item) => [item.id, item])),
    leases,
    budget: new Budget(run, leases),
    claims: new Claims(run.store, leases),
    backends: new BackendPool(),
    views: new LiveViews(run),
    unsaved: new Map(),
  };
}

/** One cell of an open run, with its parts of the plan looked up. */
export interface Cell extends OpenRun {
  id: string;
  identity: CellIdentity;
  item: Item;
  arm: PlannedArm;
  subject: ArmSubject;
  agent: Plan['agents'][string];
  signal: AbortSignal;
}

/** What it takes to start an agent. Preflight has this much before there is a run. */
export type AgentContext = Pick<
  Cell,
  'plan' | 'storage' | 'root' | 'backends' | 'identity' | 'item' | 'arm' | 'subject' | 'agent' | 'signal'
>;

export function openCell(open: OpenRun, id: string, signal: AbortSignal): Cell {
  const identity = parseCellId(id);
  const item = open.items.get(identity.item);
  const arm = open.plan.arms[identity.arm];
  const agent = open.plan.agents[identity.agent];
  const subject = item && arm?.subjects[item.subject];

  if (!item || !arm || !agent || !subject)
    throw new InputError(`Run ${open.run.id} has no cell "${id}" that it can run.`);
  return { ...open, id, identity, item, arm, subject, agent, signal };
}
