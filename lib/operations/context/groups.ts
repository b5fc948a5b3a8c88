import { sumBy } from 'es-toolkit';
import type { Price } from '../../domain/model.js';
import type { Group } from '../../domain/plan.js';
import type { ComponentKind, Loads } from '../../domain/setup.js';
import type { Probe } from '../../engine/cell/first-request.js';
import type { ResolvedArm } from '../../engine/planner/arms.js';
import { isWithheld } from '../../engine/planner/setup/reach.js';
import { definitionOf } from '../../runtime/agents/kinds/table.js';
import { describedAs } from '../../runtime/agents/setups.js';
import type { ReadRequest } from '../../runtime/models/codec.js';
import { loadsFor, type Component } from '../../runtime/setup/component.js';
import { Attribution, NOT_SENT, tokensIn, type Share } from './attribution.js';

export interface ContextComponent extends Share {
  name: string;
  kind: ComponentKind;
  detail: string | null;
  /** What `tokens` cost in one call that finds nothing in the cache. Null for a model with no known price. */
  usd: number | null;
  /** Under `--against`: the other arm lacks it, or has another version. */
  changed: boolean;
}

/** What one agent sends first in one arm. */
export interface ContextGroup {
  arm: string;
  agent: string;
  version: string | null;
  model: string;
  tokens: number;
  /** The part of `tokens` that comes from the set-up. */
  setup_tokens: number;
  usd: number | null;
  /** The cost when all of it is read from the provider's cache. */
  cached_usd: number | null;
  tools: string[];
  components: ContextComponent[];
}

export interface Observed {
  group: Group;
  arm: ResolvedArm;
  agent: { kind: string; version: string | null };
  model: string;
  price: Price | null;
  probe: Probe;
  request: ReadRequest;
}

const dollars = (tokens: number, rate: number | undefined) =>
  rate === undefined ? null : (tokens * rate) / 1e6;

function sharesOf({ arm, agent: { kind }, probe, request }: Observed): Map<string, Share> {
  const agent = describedAs(kind);
  const attribution = new Attribution(request);
  const expected = (component: Component): Loads =>
    arm.instructions && !component.fault && !isWithheld(component, arm, agent)
      ? loadsFor(component, agent)
      : 'never';

  const ofServers = probe.servers.map((server) => [server.component, attribution.ofServer(server)] as const);
  const components = arm.setup?.components.filter((component) => component.kind !== 'mcp') ?? [];
  const shares = attribution.ofComponents(
    new Map(components.map((component) => [component, expected(component)])),
  );

  // An agent does not say which hook printed what, so the hooks of its start share their output evenly.
  const pattern = definitionOf(kind).native?.hookOutput;
  const starting = [...shares].filter(([{ hook }, { loads }]) => hook && loads === 'always');
  const printed = pattern && starting.length > 0 ? attribution.takeMatches(pattern) : 0;
  for (const [, share] of starting) share.tokens += Math.round(printed / starting.length);

  return new Map([...[...shares].map(([{ name }, share]) => [name, share] as const), ...ofServers]);
}

export function contextGroup(observed: Observed): ContextGroup {
  const { group, arm, agent, model, price, probe, request } = observed;
  const shares = sharesOf(observed);
  const tokens = tokensIn(request);
  const own = arm.setup?.components ?? [];

  const entry = (name: string, kind: ComponentKind, component?: Component): ContextComponent => {
    const isLoaded = kind !== 'mcp' || !component || loadsFor(component, describedAs(agent.kind)) !== 'never';
    const share = (isLoaded && shares.get(name)) || NOT_SENT;
    const changed = (component && arm.setup?.changed?.has(component)) ?? false;
    return {
      name,
      kind,
      detail: component?.detail ?? null,
      ...share,
      usd: dollars(share.tokens, price?.input),
      changed,
    };
  };
  const granted = probe.servers.filter((server) => !own.some(({ name }) => name === server.component));
  const all = [
    ...own.map((each) => entry(each.name, each.kind, each)),
    ...granted.map((server) => entry(server.component, 'mcp')),
  ];

  // Several agents' files may define one server, and each agent loads its own.
  const chosenFor = (name: string) => {
    const namesakes = all.filter((each) => each.name === name);
    return namesakes.find(({ loads }) => loads !== 'never') ?? namesakes[0];
  };
  const components = all.filter((each) => each === chosenFor(each.name));

  return {
    arm: group.arm,
    agent: group.agent,
    version: agent.version,
    model,
    tokens,
    setup_tokens: sumBy(components, (component) => component.tokens),
    usd: dollars(tokens, price?.input),
    cached_usd: dollars(tokens, price?.cacheRead),
    tools: request.tools.map(({ name }) => name),
    components,
  };
}
