/** The models that a native agent calls beside the one that is measured. */
import { uniq } from 'es-toolkit';
import { describePlace, InputError } from '../../../base/input-error.js';
import type { Model } from '../../../domain/model.js';
import type { Group, Plan } from '../../../domain/plan.js';
import type { NativeAgent } from '../../../runtime/agents/definition.js';
import { definitionOf } from '../../../runtime/agents/kinds/table.js';
import { resolveModel } from '../../../runtime/models/resolve.js';
import { besideModel } from '../../../runtime/models/secondary.js';
import { loadsFor } from '../../../runtime/setup/component.js';
import type { Project } from '../../../storage/project/project.js';
import type { ResolvedArm } from '../arms.js';
import type { Groups } from '../groups.js';

type WithOthers = Groups & Pick<Plan, 'secondaryModels'>;

/** The configured models that the provider of `main` serves too. */
async function configuredBeside({ config }: Project, main: Model, login: boolean): Promise<Model[]> {
  const resolving = Object.keys(config.models).map((name) =>
    resolveModel(name, config, process.env, { apis: main.apis, login }),
  );
  const models = (await Promise.allSettled(resolving)).flatMap((result) =>
    result.status === 'fulfilled' ? result.value : [],
  );
  return models.filter(({ provider }) => provider?.baseUrl === main.provider?.baseUrl);
}

class OtherModels {
  /** The plan's name for each name that the agent may ask for. */
  readonly names: Record<string, string> = {};
  readonly departures: string[] = [];

  constructor(
    private readonly main: Model,
    private readonly configured: Model[],
    private readonly aliases: NonNullable<NativeAgent['aliases']>,
  ) {}

  /** Null when the model has no known price. opencode puts a provider before a model's name. */
  async find(asked: string): Promise<Model | null> {
    const { main, configured, aliases } = this;
    const isAlias = Object.hasOwn(aliases, asked);
    const name = isAlias ? (aliases[asked] ?? asked) : asked;
    const bare = name.replace(/^[^/]+\//, '');
    const known = [main, ...configured];

    // Neither `offline` nor a server of other models has the vendor's, and a cloud has names of its own.
    const hasVendors =
      main.provider !== null && (!isAlias || Object.keys(aliases).some((alias) => main.name.includes(alias)));
    const model =
      known.find((each) => each.name === name || each.name === bare) ??
      (hasVendors && !main.provider?.cloud ? await besideModel(main, bare) : null) ??
      (isAlias ? known.find((each) => each.name.includes(asked)) : null) ??
      (hasVendors ? null : main);

    if (model) this.point(asked, model);
    return model;
  }

  point(asked: string, { name }: Model): void {
    this.names[asked] = name;
    const usual = this.aliases[asked] ?? asked;
    if (!usual.endsWith(name))
      this.departures.push(`"${asked}" stands for ${name}${usual === asked ? '' : `, not ${usual}`}.`);
  }
}

async function planGroup(
  project: Project,
  planned: WithOthers,
  group: Group,
  arm: ResolvedArm,
  login: boolean,
): Promise<Group> {
  const kind = planned.agents[group.agent]?.kind ?? '';
  const [main, { native }] = [planned.models[group.model], definitionOf(kind)];
  if (!main || !native) return group;

  const { aliases = {}, ownAliases = [] } = native;
  const configured = main.provider ? await configuredBeside(project, main, login) : [];
  const others = new OtherModels(main, configured, aliases);
  const loaded = arm.setup?.components.filter((component) => loadsFor(component, kind) !== 'never') ?? [];

  for (const { models = [], place } of loaded) {
    for (const asked of models.filter((name) => name !== 'inherit')) {
      const model = await others.find(asked);
      const name = aliases[asked] ?? asked;
      const fault = `this asks for the model ${name}, which has no known price. Give it one under "models" in the configuration.`;

      if (model) planned.models[model.name] ??= model;
      else if (Object.hasOwn(aliases, asked)) throw new InputError(fault, place);
      else planned.warnings.push(`${describePlace(place)}  ${fault} A call to it stops the run.`);
    }
  }
  for (const alias of ownAliases.filter((name) => !(name in others.names))) {
    if (!(await others.find(alias))) others.point(alias, main);
  }

  for (const model of configured)
    planned.secondaryModels = { ...planned.secondaryModels, [model.name]: model };
  const departures = main.provider ? uniq(others.departures) : [];
  return { ...group, otherModels: others.names, departures: [...group.departures, ...departures] };
}

/** Prices every model that a native arm's set-up asks for, and decides what each of its agent's short names means. */
export async function planOtherModels(
  project: Project,
  groups: Groups,
  arms: ResolvedArm[],
  login: boolean,
): Promise<WithOthers> {
  const planned: WithOthers = {
    ...groups,
    models: { ...groups.models },
    warnings: [...groups.warnings],
    groups: [],
  };

  for (const group of groups.groups) {
    const arm = arms.find(({ id, native }) => id === group.arm && native);
    planned.groups.push(arm ? await planGroup(project, planned, group, arm, login) : group);
  }
  return planned;
}
