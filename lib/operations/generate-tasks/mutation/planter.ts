import { cleanFiles } from '../../../runtime/sandbox/clean-files.js';
import { SetupTree } from '../../../runtime/setup/tree.js';
import type { CheckResult } from '../../../sources/tasks/check/run-check.js';
import { wordsOf } from '../code/lines.js';
import { dropped, type Dropped } from '../reasons.js';
import type { CheckFields } from '../runners/runner.js';
import { checksFor } from '../runners/table.js';
import { faultOfSolution, Trial, type Made } from '../trial.js';
import { unlessSetupFails, type Workbench } from '../workbench.js';
import { withoutCopies } from './copies.js';
import { modulesIn, type Module, type PlantedBug, type Site } from './modules.js';
import { symptomOf } from './symptom.js';

const FEW_FAILURES = 5;
const MOST_FAILING_SHARE = 0.5;

/** A bug that breaks nearly everything would never have been committed. */
function objectionTo(unsolved: CheckResult, solved: CheckResult): Dropped | null {
  const { passed } = solved.report;
  const caught = unsolved.failures.filter(({ name }) => passed.includes(name)).length;
  if (caught > Math.max(FEW_FAILURES, passed.length * MOST_FAILING_SHARE)) return dropped('implausible');
  if (caught > 0) return null;

  const allStillPass = unsolved.ending !== 'hung' && unsolved.report.passed.length >= passed.length;
  return dropped(allStillPass ? 'uncaught' : 'implausible');
}

/** Plants bugs in one commit. */
export class Planter {
  /** By command: its run on the code without a bug, which is the same for every bug of a module. */
  private readonly baselines = new Map<string, Promise<CheckResult>>();

  private constructor(
    private readonly bench: Workbench,
    private readonly commit: string,
    private readonly given: CheckFields,
    private readonly tree: SetupTree,
    readonly modules: Module[],
  ) {}

  static async open(bench: Workbench, commit: string, given: CheckFields): Promise<Planter> {
    const { project } = bench;
    const subject = { kind: 'commit' as const, commit };
    const tree = await SetupTree.of((await cleanFiles(project, subject, [])).files);
    const found = await modulesIn(tree, project.root);
    const modules = found.length > 0 ? await withoutCopies(project, await bench.placeOf(subject), found) : [];
    return new Planter(bench, commit, given, tree, modules);
  }

  plant(module: Module, site: Site, bug: PlantedBug): Promise<Made | Dropped> {
    return unlessSetupFails(() => this.tried(module, site, bug));
  }

  private async tried(module: Module, site: Site, bug: PlantedBug): Promise<Made | Dropped> {
    const { bench, tree } = this;
    const files = module.tests.map(({ path }) => path);
    const commands = await checksFor(
      { tree, files, slow: bench.slowTests, matters: ({ text }) => wordsOf(text).has(site.name) },
      this.given,
    );
    if (!commands[0]) return dropped('noRunner', files.join('\n'));

    const { original, ...edit } = bug;
    const fields = { commit: this.commit, bug: edit, hidden_tests: module.hidden };
    const trial = await Trial.of(bench, await bench.loadDraft({ ...fields, ...commands[0] }));
    let fault: Dropped | undefined;

    for (const command of commands) {
      const key = `${module.path} ${command.check ?? ''}`;
      const baseline = this.baselines.get(key) ?? trial.onSolution(command);
      this.baselines.set(key, baseline);

      const solved = await baseline;
      const broken = faultOfSolution(solved, command);
      fault ??= broken ?? undefined;
      if (broken?.why === 'hangs') break;
      if (broken) continue;

      const proof = await trial.prove(command, solved, (unsolved) => objectionTo(unsolved, solved));
      if (proof.result === 'dropped') return proof;

      const body = symptomOf(module, bug, proof.failures);
      return body === null
        ? dropped('implausible')
        : { ...proof, fields: { ...fields, ...proof.fields }, body };
    }
    return fault ?? dropped('noRunner');
  }
}
