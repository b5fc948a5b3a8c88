import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { signalProcess } from '../../lib/base/processes.js';
import { issue, newAuthority } from '../support/certificates.js';
import { until, type Cli, type Environment } from '../support/cli.js';
import { testProject, testProvider } from '../support/project.js';
import { BARE, callingAgent, KEY, KEY_ENV, PRICE, sampleFiles, scriptedModel } from '../support/samples.js';
import { atEnd, scratchFolder, type Files } from '../support/scratch.js';
import { RIGHT } from '../support/scripted-run.js';
import { startTlsProxy } from '../support/tls-proxy.js';
import { startTemporalService } from '../support/temporal.js';

const API_KEY = 'the-right-temporal-key';
const WRONG_KEY = 'a-wrong-temporal-key';
const RUN = ['run', '--arms', 'grep', '--budget', '1', ...BARE];
const QUICK_MS = 20_000;

const folder = scratchFolder();
const authority = newAuthority(folder, 'authority');
const stranger = newAuthority(folder, 'stranger');
const client = issue(folder, 'client', authority);

let files: Files;
let withKey: Environment;
let withCertificate: Environment;

beforeAll(async () => {
  const { server, address: upstream } = await startTemporalService(scratchFolder());
  atEnd(() => {
    signalProcess(server, 'SIGKILL');
  });

  const certificate = issue(folder, 'server', authority);
  const keyed = await startTlsProxy({ upstream, certificate, apiKey: API_KEY });
  const mutual = await startTlsProxy({ upstream, certificate, clientAuthority: authority });
  atEnd(() => {
    keyed.close();
    mutual.close();
  });

  const common = { ...KEY_ENV, TEMPORAL_TLS_SERVER_CA_CERT_PATH: authority.cert };
  withKey = { ...common, TEMPORAL_ADDRESS: keyed.address, TEMPORAL_API_KEY: API_KEY };
  withCertificate = {
    ...common,
    TEMPORAL_ADDRESS: mutual.address,
    TEMPORAL_TLS_CLIENT_CERT_PATH: client.cert,
    TEMPORAL_TLS_CLIENT_KEY_PATH: client.key,
  };

  files = sampleFiles(1, {
    defaults: { agents: ['caller'], models: ['scripted'], reps: 1 },
    agents: { caller: callingAgent() },
    ...scriptedModel(await testProvider(() => RIGHT, { price: PRICE, key: KEY })),
  });
});

async function expectListed(cli: Cli, run: string): Promise<void> {
  const { stdout } = await cli.ok('temporal', 'workflow', 'list', '--query', `WorkflowId = '${run}'`);
  expect(stdout).toContain(run);
}

test('a run completes on a separate worker through TLS and an API key, and the Temporal CLI lists it', async () => {
  const cli = testProject(files, withKey);
  const worker = cli.spawn(['worker']);
  atEnd(() => worker.kill('SIGKILL'));

  let said = '';
  worker.stderr.on('data', (text) => (said += String(text)));
  await until(() => said.includes('Polling') || worker.exitCode !== null);
  expect(said).toContain('Polling');

  await cli.ok(...RUN, '--run-id', 'keyed');
  expect(cli.rows('keyed')).toHaveLength(1);
  expect(cli.spend('keyed')).toHaveLength(1);
  await expectListed(cli, 'keyed');
  expect(existsSync(join(cli.root, '.assay', 'service.json'))).toBe(false);

  worker.kill('SIGTERM');
  expect((await worker).exitCode).toBe(0);
});

test('a run completes on its own worker with a client certificate, and the Temporal CLI lists it', async () => {
  const cli = testProject(files, withCertificate);

  await cli.ok(...RUN, '--run-id', 'mutual');
  expect(cli.rows('mutual')).toHaveLength(1);
  expect(cli.spend('mutual')).toHaveLength(1);
  expect(cli.service()).toMatchObject({ address: withCertificate.TEMPORAL_ADDRESS, server: null });
  await expectListed(cli, 'mutual');
  await cli.ok('down');
});

describe('run and worker exit 1 with the address and the cause', () => {
  async function expectRefusal(env: Environment, cause: RegExp): Promise<void> {
    const cli = testProject(files, env);

    const results = await Promise.all([cli.spawn(RUN), cli.spawn(['worker'])]);
    for (const { exitCode, stdout, stderr, durationMs } of results) {
      expect([exitCode, stderr]).toEqual([1, expect.stringMatching(cause)]);
      expect(stderr).toContain(`Temporal at ${String(env.TEMPORAL_ADDRESS)}`);
      expect(stdout + stderr).not.toMatch(new RegExp(`${API_KEY}|${WRONG_KEY}|^\\s+at `, 'm'));
      expect(durationMs).toBeLessThan(QUICK_MS);
    }
  }

  test('for a wrong key', () =>
    expectRefusal({ ...withKey, TEMPORAL_API_KEY: WRONG_KEY }, /Unknown credentials.*TEMPORAL_API_KEY/));

  test('for a server whose certificate is not trusted', () =>
    expectRefusal(
      { ...withKey, TEMPORAL_TLS_SERVER_CA_CERT_PATH: stranger.cert },
      /(unable to verify|self.signed|UnknownIssuer).*TEMPORAL_TLS_SERVER_CA_CERT_PATH/,
    ));

  test('for a client whose certificate is not trusted', () => {
    const { cert, key } = issue(folder, 'unknown-client', stranger);
    return expectRefusal(
      { ...withCertificate, TEMPORAL_TLS_CLIENT_CERT_PATH: cert, TEMPORAL_TLS_CLIENT_KEY_PATH: key },
      /TEMPORAL_TLS_CLIENT_CERT_PATH/,
    );
  });
});
