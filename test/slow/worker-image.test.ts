import { cpSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import getPort from 'get-port';
import { packagePath } from '../../lib/base/package-paths.js';
import { temporalBinary } from '../../worker/temporal-binary.js';
import { until } from '../support/cli.js';
import { ENGINE_ENV } from '../support/isolation.js';
import { testProject, testProvider } from '../support/project.js';
import { BUCKET, startS3 } from '../support/s3.js';
import { BARE, KEY_ENV, PRICE, sampleFiles } from '../support/samples.js';
import { atEnd, scratchFolder } from '../support/scratch.js';

const MODEL = 'claude-sonnet-4-6';
const [STAND_IN, WORKER] = ['localhost/assay-test-node-trixie', 'localhost/assay-test-worker'];
const podman = execa({ env: ENGINE_ENV, all: true });

/** Stands in for Node's official image: the Debian release that the Dockerfile names, with this machine's Node. */
async function buildStandIn(): Promise<void> {
  const release = /^FROM node:[\d.]+-(\w+)-slim$/m.exec(readFileSync(packagePath('Dockerfile'), 'utf8'))?.[1];
  const { NODE_EXTRA_CA_CERTS: extra } = process.env;
  const context = scratchFolder({
    'authorities.pem': extra ? readFileSync(extra) : rootCertificates.join('\n'),
    Dockerfile: [
      'FROM scratch',
      'ADD root.tar /',
      'COPY authorities.pem /etc/',
      'COPY node /usr/local/bin/node',
      'COPY npm /usr/local/lib/node_modules/npm',
      'ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin NODE_EXTRA_CA_CERTS=/etc/authorities.pem',
      'RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm && useradd --create-home node',
    ].join('\n'),
  });

  cpSync(process.execPath, join(context, 'node'));
  cpSync(join(dirname(process.execPath), '../lib/node_modules/npm'), join(context, 'npm'), {
    recursive: true,
  });
  await execa('mmdebstrap', ['--quiet', '--variant=minbase', String(release), join(context, 'root.tar')], {
    stdin: 'ignore',
  });
  await podman`podman build --network=host --tag=${STAND_IN} ${context}`;
}

test("the Dockerfile's image runs Claude Code's cells in namespaces, on the store of docker-compose.yml", async () => {
  if ((await podman({ reject: false })`podman image exists ${STAND_IN}`).failed) await buildStandIn();
  await podman`podman build --network=host --from=${STAND_IN} --tag=${WORKER} ${packagePath()}`;

  const s3 = await startS3(scratchFolder(), 'versitygw');
  // The embedded server would refuse the worker, which runs as another account.
  const port = await getPort();
  const serving = ['server', 'start-dev', '--headless', '--ip=127.0.0.1', `--port=${port}`];
  const temporal = execa(await temporalBinary(), serving, { env: { HOME: scratchFolder() }, reject: false });
  await new Promise((resolve) => temporal.stdout.once('data', resolve));

  const env = { ...s3.env, ...KEY_ENV, TEMPORAL_ADDRESS: `127.0.0.1:${port}` };
  const name = `assay-test-worker-${process.pid}`;
  atEnd(async () => {
    await podman({ reject: false })`podman rm --force --volumes --time=0 ${name}`;
    temporal.kill('SIGKILL');
    await temporal;
    await s3.stop();
  });

  // Podman's words for the settings of docker-compose.yml.
  const settings = ['seccomp=unconfined', 'apparmor=unconfined', 'unmask=ALL'].map(
    (each) => `--security-opt=${each}`,
  );
  const variables = Object.entries(env).map(([variable, value]) => `--env=${variable}=${value}`);
  await podman`podman run --detach --name=${name} --network=host ${settings} ${variables} ${WORKER}`;
  await until(async () => (await podman`podman logs ${name}`).all.includes('Polling'));

  const provider = await testProvider(({ messages }) => {
    const result = messages.find(({ role }) => role === 'tool');
    const command =
      'echo "$(id -un) $(cat src/answer.txt >/dev/null && echo src/answer.txt) $(ls /opt/assay/lib 2>&1)"';
    return result?.text ?? { toolCalls: [{ name: 'Bash', input: { command } }] };
  });
  const config = {
    store: `s3://${BUCKET}/team`,
    defaults: { agents: ['claude'], models: [MODEL], reps: 1 },
    providers: { local: provider.config('anthropic', 'SCRIPTED_KEY') },
    models: { [MODEL]: { provider: 'local', price: PRICE } },
  };
  const PATH = `${packagePath('.cache/agents/node_modules/.bin')}:${process.env.PATH}`;
  const cli = testProject(sampleFiles(2, config), { ...env, PATH });
  await cli.ok('run', '--arms', 'native', '--run-id', 'image', ...BARE, '--yes');

  // The image's own user did the work, and could not see the worker's files.
  const answer = expect.stringMatching(/^node src\/answer.txt ls: .*No such file/);
  expect(cli.rows('image')).toMatchObject(Array(2).fill({ isolation: 'namespace', score: 1, answer }));

  await podman`podman stop ${name}`;
  expect((await podman`podman inspect --format={{.State.ExitCode}} ${name}`).stdout).toBe('0');
}, 1_800_000);
