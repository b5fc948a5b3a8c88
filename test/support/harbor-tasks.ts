import type { Files } from './files.js';
import { BASE_IMAGE } from './isolation.js';

/** A verifier that gives 1 when a line of shell succeeds. */
export const rewarding = (test: string) =>
  `#!/bin/bash\nif ${test}; then echo 1; else echo 0; fi > /logs/verifier/reward.txt\n`;

/** A task of Harbor's in the folder `tasks`. `settings` begins inside `[environment]`, and `files` replace the usual ones. */
export function harborTask(name: string, settings = '', files: Record<string, string | null> = {}): Files {
  const all: Record<string, string | null> = {
    'task.toml': `[environment]\ndocker_image = "${BASE_IMAGE}"\nworkdir = "/app"\n${settings}\n`,
    'instruction.md': 'touch done\n',
    'solution/solve.sh': '#!/bin/sh\ntouch done\n',
    'tests/test.sh': rewarding('[ -f /app/done ]'),
    ...files,
  };
  const kept = Object.entries(all).flatMap(([path, text]) =>
    text === null ? [] : [[`tasks/${name}/${path}`, text] as const],
  );
  return Object.fromEntries(kept);
}

/** An agent that runs its instruction as shell, so that each task says what is done in it. */
export const OBEDIENT = { kind: 'command', command: ['bash'] };
