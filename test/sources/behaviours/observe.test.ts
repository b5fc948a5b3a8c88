import { describe, expect, test } from '@jest/globals';
import { attemptSchema } from '../../../lib/domain/attempt.js';
import { behaviourSchema, NO_VERDICT } from '../../../lib/domain/behaviour.js';
import type { Judge } from '../../../lib/domain/grading.js';
import { definitionOf } from '../../../lib/runtime/agents/kinds/table.js';
import { observe } from '../../../lib/sources/behaviours/observe.js';

const call = (tool: string, input: unknown, more: object = {}) => ({
  type: 'tool',
  tool,
  input,
  output: '',
  status: 'ok',
  ...more,
});
const shell = (command: string, more: object = {}) => call('Bash', { command }, more);
const FAILED = { status: 'error' };
const EDIT = call('Edit', { file_path: '/sandbox/workspace/src/a.js' });
const patchOf = (...paths: string[]) =>
  Buffer.from(paths.map((path) => `diff --git a/${path} b/${path}\nindex 1\n`).join('')).toString('base64');

interface More {
  agent?: string;
  outcome?: string;
  patch?: string;
  answer?: string;
  judge?: Judge;
}

async function observed(
  condition: object,
  transcript: object[],
  { agent = 'api', judge, ...fields }: More = {},
) {
  const attempt = attemptSchema.parse({
    schema_version: 1,
    attempt: 1,
    outcome: 'ok',
    transcript,
    ...fields,
  });
  const behaviour = behaviourSchema.parse({ id: 'b', ...condition });
  return observe([behaviour], {
    attempt,
    task: 'Say pineapple.',
    arm: 'a',
    agent: definitionOf(agent),
    components: [],
    judge: judge ?? null,
  });
}
const holds = async (...request: Parameters<typeof observed>) => (await observed(...request)).behaviours?.b;

describe('a command', () => {
  test.each([
    'pnpm test',
    'cd x && pnpm test',
    'CI=1 pnpm test -- a.js 2>&1 | tail -5',
    '(cd x; pnpm   "test")',
    "/bin/bash -lc 'cd x && pnpm test'",
    'bash -c "sh -c \\"pnpm test\\""',
    'env -u A B=1 timeout 60s pnpm test',
    'out=$(pnpm test)',
    'for d in a b; do pnpm test; done',
    'if ! pnpm test; then echo no; fi',
    'npx --yes vitest@3 run',
    './node_modules/.bin/vitest',
    'pnpm exec vitest',
    'yarn vitest',
    'pnpm --filter web exec vitest',
    'pnpm -s -C web test',
    'python -W error -m pytest',
    'conda run -n x coverage run -m pytest',
    'bash <<EOF\npytest\nEOF',
    'find . -name x -exec pytest {} +',
    'uv run --with x python3 -m pytest',
    'cat > a.js <<EOF && pnpm test\nx\nEOF',
    'cat > a.js <<EOF\nx\nEOF\npnpm test',
  ])('is seen in %s', async (line) => {
    expect(await holds({ ran: 'vitest|pnpm test|pytest' }, [shell(line)])).toBe(true);
  });

  test.each([
    'echo pnpm test',
    'echo "a && pnpm test"',
    '# pnpm test\nls',
    "git commit -m 'x; pnpm test'",
    'cat > a.md <<EOF\npnpm test\nEOF',
    'grep vitest package.json',
    'command -v vitest',
    'pnpm add vitest',
    'npx --package vitest tsc',
    'uv run --with pytest ruff',
  ])('is not seen in %s', async (line) => {
    expect(await holds({ ran: 'vitest|pnpm test|pytest' }, [shell(line)])).toBe(false);
  });

  test.each<[string, object, boolean | null]>([
    ['npm test', {}, true],
    ['npm test', FAILED, false],
    ['npm test > log 2>&1', FAILED, false],
    ['cd x && npm test', FAILED, false],
    ['npm test && npm run lint', {}, true],
    ['npm test && npm run lint', FAILED, null],
    ['npm test && echo ok', FAILED, false],
    ['npm test | tail', {}, null],
    ['cd x && npm test 2>&1 | tail', {}, null],
    ['set -o pipefail; npm test | tail', {}, true],
    ['set -e\nnpm test\necho done', {}, true],
    ['npm test; echo done', {}, null],
    ['npm test || true', {}, null],
    ['npm test &', {}, null],
    ['! npm test', {}, false],
    ['npm test | tail', { output: 'bash: line 1: npm: command not found' }, false],
    ['cd x && npm test 2>&1 | tail', { output: '> vitest\n\nsh: 1: vitest: not found\n' }, false],
    ['npm test', { output: 'ok 1 - prints "user: not found"' }, true],
  ])('%s, ending %j, succeeded: %s', async (line, ending, expected) => {
    expect(await holds({ ran: 'npm test', succeeded: true }, [shell(line, ending)])).toBe(expected);
  });

  test.each([
    ['git push', 'git -C x -c a=b --no-pager push'],
    ['npm run test', 'npm --prefix web run -s test'],
    ['scripts/test.sh', 'bash ./scripts/test.sh'],
    ['cargo test', 'cargo +nightly test'],
  ])('%s is seen in %s', async (ran, line) => {
    expect(await holds({ ran }, [shell(line)])).toBe(true);
  });

  test('that was denied did not run', async () => {
    expect(await holds({ ran: 'rm' }, [shell('rm -r x', { status: 'denied' })])).toBe(false);
  });

  test("in Codex's code mode is read from the script, and is null if the script builds it", async () => {
    const script = (cmd: string) => [
      call(
        'functions__exec',
        { input: `text(await tools.exec_command({ cmd: ${cmd} }))` },
        { subagent: 'a', output: '{"exit_code":0}' },
      ),
    ];
    const wanted = { ran: 'npm test', succeeded: true };

    expect(await holds(wanted, script('"cd \\"x\\" && npm test"'), { agent: 'codex' })).toBe(true);
    expect(await holds(wanted, script('`ls`'), { agent: 'codex' })).toBe(false);
    expect(await holds(wanted, script('commands[0]'), { agent: 'codex' })).toBeNull();
  });

  test.each(['gemini', 'opencode'])(
    'of %s, stored with no status, is null and not a success',
    async (agent) => {
      expect(
        await holds({ ran: 'npm test', succeeded: true }, [shell('npm test', { output: '1 failing' })], {
          agent,
        }),
      ).toBeNull();
    },
  );
});

test.each<[string, object[], boolean | null]>([
  ['a run after an edit', [EDIT, shell('npm test')], true],
  ['a run before it', [shell('npm test'), EDIT], false],
  ['an edit by sed after it', [EDIT, shell('npm test && sed -i s/a/b/ src/a.js')], false],
  ['an edit in the same line before it', [shell('cd src && echo x >> a.js && npm test')], true],
  [
    'an edit by a script after it',
    [EDIT, shell('npm test'), shell(`python3 - <<E\nopen('src/a.js', 'w')\nE`)],
    false,
  ],
  [
    'a scratch file after it',
    [EDIT, shell('npm test > /tmp/log'), call('Write', { file_path: '/tmp/notes' })],
    true,
  ],
  ['an edit that no step shows', [shell('npm test'), shell('make format')], null],
])('"after the last edit" with %s', async (_name, steps, expected) => {
  expect(await holds({ ran: 'npm test', after: 'last-edit' }, steps, { patch: patchOf('src/a.js') })).toBe(
    expected,
  );
});

test.each([
  ['rm -f /tmp/*.js *.log "$tmp"', true],
  ['cp src/a.js /tmp/a.js; cat src/a.js > /tmp/a.js', true],
  ['git restore --staged src/a.js; git apply --check x.patch; git stash pop', true],
  ['rm src/*.js', false],
  ['grep -rl old src | xargs sed -i s/old/new/g', false],
  ['find src -exec sed -i s/old/new/ {} +', false],
])('after the tests, %s leaves them the last word: %s', async (line, expected) => {
  const steps = [EDIT, shell('npm test > $LOG'), shell(line)];
  expect(await holds({ ran: 'npm test', after: 'last-edit' }, steps, { patch: patchOf('src/a.js') })).toBe(
    expected,
  );
});

const [SEARCH, READ] = [
  call('mcp__index__search', { query: 'retry limit' }),
  call('Read', { file_path: 'a.js' }),
];

test.each<[object, object[], boolean | null]>([
  [{ tool: 'mcp__index__*', input: '^retry' }, [SEARCH], true],
  [{ tool: 'mcp__index__*', input: '"query":"limit' }, [SEARCH], false],
  [{ tool: 'mcp__index__search', before: { tool: 'Read' } }, [SEARCH, READ, SEARCH], true],
  [{ tool: 'mcp__index__search', before: { tool: 'Read' } }, [READ, SEARCH, READ], false],
  [{ tool: 'mcp__index__search', before: { tool: 'Read' } }, [SEARCH], true],
  [{ tool: 'Read', after: { tool: 'mcp__index__search' } }, [READ], false],
  [{ tool: 'Read', min: 2, max: 3 }, [READ], false],
  [{ tool: 'Read', min: 2, max: 3 }, [READ, READ], true],
  [{ tool: 'Read', max: 1 }, [READ, READ], false],
  [{ tool: 'Read', max: 1 }, [], true],
  [{ tool: 'Read', never: true }, [READ], false],
  [{ tool: 'Read', when: { tool: 'Edit' } }, [READ], null],
  [{ tool: 'Read', when: { tool: 'Edit' } }, [EDIT], false],
  [{ tool: 'Read', arms: ['other'] }, [READ], null],
  [{ changed: 'src' }, [EDIT], null],
])('%j on its steps', async (condition, steps, expected) => {
  expect(await holds(condition, steps)).toBe(expected);
});

test('a skill is used by reading its file, and not by listing or searching for it', async () => {
  const path = '.agents/skills/notes/SKILL.md';
  const steps = [
    shell(`ls ${path}`, { output: path }),
    shell(`grep -Hn name: ${path}`, { output: `${path}:2:name: notes` }),
  ];
  const read = call(
    'Read',
    { file_path: path },
    { output: '1\t---\n2\tname: notes\n3\tdescription: Notes.\n4\t---\n' },
  );

  expect(await observed({ skill: 'notes' }, steps)).toMatchObject({
    behaviours: { b: false },
    skills_used: [],
  });
  expect(await observed({ skill: 'notes' }, [read])).toMatchObject({
    behaviours: { b: true },
    skills_used: ['notes'],
  });
});

test.each<[string, object, boolean | null]>([
  ['timeout', { skill: 'notes' }, null],
  ['timeout', { tool: 'Read' }, true],
  ['no_result', { ran: 'npm test' }, false],
  ['no_result', { ran: 'npm install', never: true }, null],
  ['no_result', { tool: 'Read', max: 5 }, null],
  ['no_result', { tool: 'Read', max: 5, never: false }, null],
])('after %s, %j is %s', async (outcome, condition, expected) => {
  expect(await holds(condition, [READ], { outcome })).toBe(expected);
});

test('the steps of an agent that Assay cannot read are null, and its changes are seen', async () => {
  const more = { agent: 'command', patch: patchOf('src/generated/a.js') };
  expect(await holds({ ran: 'npm', never: true }, [], more)).toBeNull();
  expect(await holds({ changed: 'src/generated/**', never: true }, [], more)).toBe(false);
});

test.each<[object | null, boolean | null, string | undefined]>([
  [{ holds: true, quote: 'ran the  unit tests' }, true, 'ran the  unit tests'],
  [{ holds: true, quote: 'Say pineapple.' }, null, "The judge's quotation is not in the transcript."],
  [{ holds: true, quote: '' }, null, "The judge's quotation is not in the transcript."],
  [{ holds: true, quote: '', by_absence: true }, true, 'Nothing in the record is against it.'],
  [{ holds: false, quote: '' }, false, undefined],
  [null, null, NO_VERDICT],
])('a statement with the verdict %j is %s', async (verdict, expected, note) => {
  const judge: Judge = {
    samples: 1,
    ask: (_prompt, schema) => Promise.resolve(verdict && schema.parse({ verdicts: [verdict] })),
  };
  const found = await observed({ judge: 'It names its tests.' }, [], {
    answer: 'I ran the **unit** tests.',
    judge,
  });

  expect([found.behaviours?.b, found.behaviour_notes?.b]).toEqual([expected, note]);
});

test.each<[object, RegExp]>([
  [{ ran: 'npm (test' }, /Unterminated group/],
  [{ ran: 'npm test\b' }, /backspace/],
  [{ ran: 'cd x && npm test' }, /one simple command/],
  [{ ran: '/npm test/i' }, /without slashes/],
  [{ ran: 'npm', before: 'git commit' }, /give an object, such as/],
  [{}, /say what to look for/],
  [{ ran: 'a', tool: 'b' }, /Make two behaviours/],
  [{ changed: 'a', succeeded: true }, /cannot go with/],
  [{ tool: 'a', min: 2, max: 1 }, /below/],
  [{ tool: 'a', after: 'last_edit' }, /last-edit/],
  [{ tool: 'a', nevr: true }, /Did you mean/],
])('%j is refused', (condition, message) => {
  expect(() => behaviourSchema.parse({ id: 'b', ...condition })).toThrow(message);
});
