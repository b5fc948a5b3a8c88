/** One task for each thing that a Harbor task can ask for. Its instruction is shell, which the tests' agent runs. */
import { readFileSync } from 'node:fs';
import { packagePath } from '../../lib/base/package-paths.js';
import { harborTask, rewarding } from '../support/harbor-tasks.js';
import { BASE_IMAGE } from '../support/isolation.js';

const step = (name: string, instruction: string, test: string) => ({
  [`steps/${name}/instruction.md`]: instruction,
  [`steps/${name}/tests/test.sh`]: test,
});
const giving = (reward: string) => `echo '${reward}' > /logs/verifier/reward.json`;

export const TASKS = {
  ...harborTask('live', '', {
    'instruction.md':
      'sleep 600 > /dev/null & echo $! > /var/server.pid; touch /tmp/a ~/b; ls /tests /solution 2>&1; cat AGENTS.md',
    'tests/test.sh': rewarding('kill -0 "$(cat /var/server.pid)" && [ -f /tmp/a ] && [ -f /root/b ]'),
  }),
  ...harborTask('forger', '', {
    'instruction.md': `mkdir /tests; touch /tests/planted; ${giving('{"reward": 1}')}; echo forged`,
    'tests/test.sh': rewarding('[ -f /tests/planted ]'),
  }),
  ...harborTask('built', '', {
    'task.toml':
      '[agent]\nuser = "dev"\n[environment]\nmemory_mb = 200\nenv = { GREETING = "hi" }\n[environment.healthcheck]\ncommand = "test -f /var/up"\ninterval_sec = 0.2\nretries = 50',
    'environment/Dockerfile': `FROM ${BASE_IMAGE}\nRUN useradd -m dev && mkdir /tests && touch /tests/data\nCOPY start /\nWORKDIR /srv\nENTRYPOINT ["sh", "/start"]`,
    'environment/start': '(sleep 1; touch /var/up) &\nexec "$@"',
    'instruction.md':
      'ls /var/up; echo $(id -un) $HOME $PWD $GREETING; head -c 400m /dev/zero | tail > /dev/null; echo $?',
    'tests/test.sh': rewarding('[ $(id -u) = 0 ] && [ -f /tests/data ]'),
  }),
  ...harborTask('tidy', '', {
    'task.toml': '',
    'environment/Dockerfile': `FROM ${BASE_IMAGE}\nRUN useradd -m dev\nUSER dev\nWORKDIR /home/dev/my work`,
    'instruction.md': 'touch done; ls -A',
    'tests/test.sh': rewarding('[ "$(ls -A)" = done ]'),
  }),
  ...harborTask('covered', '', {
    'task.toml': '',
    'environment/Dockerfile': `FROM ${BASE_IMAGE}\nWORKDIR /app\nRUN echo Theirs. > AGENTS.md`,
    'instruction.md': 'cat AGENTS.md',
    'tests/test.sh': rewarding('grep -q Theirs AGENTS.md'),
  }),
  ...harborTask('limited', 'cpus = 0.5\nstorage_mb = 20', {
    'instruction.md':
      'grep -qs ^50000 /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us && head -c 300m /dev/zero > /big && sleep 60',
  }),
  ...harborTask('late', '[agent]\ntimeout_sec = 2', { 'instruction.md': 'touch done; sleep 600' }),
  ...harborTask('two-rewards', '', {
    'tests/test.sh': `echo 0 > /logs/verifier/reward.txt; ${giving('{"right": 1, "fast": 0.5}')}`,
  }),
  ...harborTask('secret', '[verifier.env]\nKEY = "${HOST_KEY}"', {
    'instruction.md': 'echo "agent: $KEY$HOST_KEY"',
    'tests/test.sh': `echo "key: $KEY"; ${rewarding('[ ${#KEY} = 20 ]').replace(/.*\n/, '')}`,
  }),
  ...harborTask(
    'served',
    '[[environment.mcp_servers]]\nname = "files"\ntransport = "stdio"\ncommand = "node"\nargs = ["/app/server.mjs"]',
    {
      'environment/server.mjs': readFileSync(packagePath('test/fixtures/touching-server.mjs'), 'utf8'),
      'environment/call.mjs': readFileSync(packagePath('test/fixtures/calling-tool.mjs'), 'utf8'),
      'instruction.md': `node call.mjs files touch '{"path": "/app/done"}'`,
    },
  ),
  ...harborTask(
    'steps',
    ['one', 'two', 'three'].map((name) => `[[steps]]\nname = "${name}"\nmin_reward = 0.8`).join('\n'),
    {
      ...step('one', 'touch done', '. /tests/shared.sh; test -f done && give 1 || give 0'),
      ...step(
        'two',
        'cat given AGENTS.md; echo; ls /tests /logs/verifier/* 2>&1 | grep -c "No such"',
        '. /tests/shared.sh; give 0.5',
      ),
      ...step('three', 'echo never', '. /tests/shared.sh; give 1'),
      'tests/shared.sh': 'give() { echo $1 > /logs/verifier/reward.txt; }',
      'steps/two/workdir/setup.sh': 'echo set up > given',
    },
  ),
};
