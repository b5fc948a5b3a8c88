/** The same small tasks in each tool's own form. Each is a script with a wrong operator, and a check of its result. */
import type { Files } from '../../test/support/files.js';
import { BASE_IMAGE } from '../../test/support/isolation.js';

export const TASKS = 48;
export const AT_A_TIME = 4;
export const AGENT_SECONDS = 1;

const PROMPT = 'Make add.sh add.';
const FIX = "sed -i 's/ - / + /' add.sh";
/** What each tool's scripted agent runs. */
export const AGENT_SCRIPT = `sleep ${AGENT_SECONDS}; ${FIX}`;

export const SMALL_TASKS = Array.from({ length: TASKS }, (_, index) => ({
  id: `add-${String(index + 1).padStart(2, '0')}`,
  prompt: PROMPT,
  broken: `echo $(($1 - ${index + 1}))\n`,
  fixed: `echo $(($1 + ${index + 1}))\n`,
  solution: FIX,
  check: `test "$(sh add.sh 100)" = ${index + 101}\n`,
}));

function under(
  folder: string,
  filesOf: (task: (typeof SMALL_TASKS)[number]) => Record<string, string>,
): Files {
  const entries = SMALL_TASKS.flatMap((task) => Object.entries(filesOf(task)));
  return Object.fromEntries(entries.map(([path, text]) => [`${folder}/${path}`, text]));
}

/** They name an image that is there already, so that no tool builds one. */
export const HARBOR_TASKS = under('harbor', ({ id, prompt, broken, solution, check }) => ({
  [`${id}/task.toml`]: `[environment]\ndocker_image = "${BASE_IMAGE}"\nworkdir = "/tmp"\n`,
  [`${id}/instruction.md`]: prompt,
  [`${id}/environment/add.sh`]: broken,
  [`${id}/solution/solve.sh`]: `#!/bin/sh\n${solution}\n`,
  [`${id}/tests/check.sh`]: check,
  [`${id}/tests/test.sh`]:
    '#!/bin/sh\nif sh /tests/check.sh; then echo 1; else echo 0; fi > /logs/verifier/reward.txt\n',
}));

export const OWN_TASKS = under('assay/tasks/small', ({ id, prompt, broken, fixed, check }) => ({
  [`${id}-spec.md`]: `---\ncheck: sh checks/check.sh\n---\n${prompt}\n`,
  [`${id}/fixture/add.sh`]: broken,
  [`${id}/solution/add.sh`]: fixed,
  [`${id}/checks/check.sh`]: check,
}));
