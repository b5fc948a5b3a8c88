import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { configSchema } from '../../../../lib/domain/config.js';
import { APIS } from '../../../../lib/runtime/models/apis/table.js';
import { checkProvider } from '../../../../lib/runtime/models/probe/check.js';
import { resolveModel } from '../../../../lib/runtime/models/resolve.js';
import { startHttpServer } from '../../../support/http-server.js';
import { testProject } from '../../../support/project.js';
import { sampleFiles } from '../../../support/samples.js';
import { scratchFolder } from '../../../support/scratch.js';
import { sendJson, startCloud } from './cloud-server.js';

const SONNET = 'claude-sonnet-4-6';
const VENDOR_KEYS = { ANTHROPIC_API_KEY: 'a', GEMINI_API_KEY: 'g' };
/** With these, no library looks for a metadata server. */
const NO_METADATA = {
  AWS_EC2_METADATA_DISABLED: 'true',
  METADATA_SERVER_DETECTION: 'none',
  AZURE_TOKEN_CREDENTIALS: 'AzureCliCredential',
};

const resolve = (name: string, env: NodeJS.ProcessEnv, cloud?: object) =>
  resolveModel(name, configSchema.parse(cloud ? { providers: { cloud } } : {}), env, { apis: APIS });

test.each<[string, NodeJS.ProcessEnv, string, number]>([
  [
    `us.anthropic.${SONNET}`,
    { CLAUDE_CODE_USE_BEDROCK: '1', AWS_REGION: 'us-west-2' },
    'https://bedrock-runtime.us-west-2.amazonaws.com',
    3.3,
  ],
  [
    SONNET,
    { CLAUDE_CODE_USE_VERTEX: '1', CLOUD_ML_REGION: 'us-east5', ANTHROPIC_VERTEX_PROJECT_ID: 'p' },
    'https://us-east5-aiplatform.googleapis.com',
    3.3,
  ],
  [
    SONNET,
    { CLAUDE_CODE_USE_VERTEX: '1', CLOUD_ML_REGION: 'global', GOOGLE_CLOUD_PROJECT: 'p' },
    'https://aiplatform.googleapis.com',
    3,
  ],
  [
    SONNET,
    { CLAUDE_CODE_USE_FOUNDRY: 'true', ANTHROPIC_FOUNDRY_RESOURCE: 'r' },
    'https://r.services.ai.azure.com',
    3,
  ],
  [
    'gemini-2.5-pro',
    { GOOGLE_GENAI_USE_ENTERPRISE: 'true', GOOGLE_CLOUD_LOCATION: 'eu', GOOGLE_CLOUD_PROJECT: 'p' },
    'https://aiplatform.eu.rep.googleapis.com',
    1.375,
  ],
])(
  "%s with %j goes to that cloud at its price, though the vendor's key is set",
  async (name, env, baseUrl, input) => {
    expect(await resolve(name, { ...VENDOR_KEYS, ...env })).toMatchObject({
      provider: { baseUrl },
      price: { input },
    });
  },
);

test.each(['MANTLE', 'ANTHROPIC_AWS', 'ANTHROPIC_GOOGLE_CLOUD'])(
  'CLAUDE_CODE_USE_%s never bills the vendor',
  async (name) => {
    const variable = `CLAUDE_CODE_USE_${name}`;
    await expect(resolve(SONNET, { ...VENDOR_KEYS, [variable]: '1' })).rejects.toThrow(
      new RegExp(`^${variable} .*Unset it`),
    );
  },
);

test.each<[object, RegExp]>([
  [{ cloud: 'bedrock' }, /"cloud": it has no region.*AWS_REGION/],
  [{ cloud: 'bedrock', region: 'us-east1' }, /"us-east1" is not a region.*"us-east-1"/],
  [{ cloud: 'vertex', region: 'us-east-5', project: 'p' }, /"us-east-5" is not a region.*"us-east5"/],
  [{ cloud: 'vertex', region: 'global' }, /no project.*GOOGLE_CLOUD_PROJECT/],
  [{ cloud: 'azure' }, /no resource/],
  [{ api: 'anthropic' }, /no address/],
  [{ api: 'anthropic', baseUrl: 'https://bedrock-runtime.us-east-1.amazonaws.com' }, /"cloud": "bedrock"/],
])('the provider %j is refused with the fix', async (entry, message) => {
  await expect(resolve(SONNET, {}, entry)).rejects.toThrow(message);
});

test.each<[string, number, string, RegExp | null]>([
  ['bedrock', 400, 'Malformed input request: #/messages: expected type: JSONArray', null],
  ['bedrock', 400, 'The provided model identifier is invalid.', /does not serve.*inference profile/],
  ['bedrock', 403, 'The security token included in the request is invalid.', /refused.*AWS_PROFILE/],
  ['vertex', 404, 'Publisher Model was not found', /us-east5.*does not serve.*Model Garden/],
  ['azure', 404, 'DeploymentNotFound', /does not serve.*deployment/],
  ['azure', 401, 'Access denied due to invalid subscription key', /refused.*AZURE_OPENAI_API_KEY/],
])('in preflight, %s answering %i "%s"', async (cloud, status, message, expected) => {
  const { url, requests } = await startHttpServer((_request, response) =>
    sendJson(response, status, { message }),
  );
  const region = cloud === 'vertex' ? 'us-east5' : 'us-east-1';
  const model = await resolve(
    SONNET,
    { KEY: 'k' },
    { cloud, region, project: 'p', baseUrl: url, apiKeyEnv: 'KEY' },
  );
  const checking = checkProvider(model, { KEY: 'k' });

  await (expected ? expect(checking).rejects.toThrow(expected) : checking);
  expect(requests.map(({ body }) => body.includes('"messages":0'))).toEqual([true]);
});

async function projectAt(entry: object, env: Record<string, string> = {}) {
  const { url, requests } = await startCloud();
  const config = {
    defaults: { agents: ['api'], models: [SONNET] },
    arms: { grep: {} },
    providers: { cloud: { baseUrl: url, ...entry } },
  };
  return { requests, cli: testProject(sampleFiles(1, config), { ...NO_METADATA, ...env }) };
}

test.each<[object, RegExp]>([
  [{ cloud: 'bedrock', region: 'us-east-1' }, /AWS_PROFILE/],
  [{ cloud: 'vertex', region: 'global', project: 'p' }, /gcloud auth application-default login/],
  [{ cloud: 'azure' }, /az login/],
])('with no credentials, preflight refuses %j and says how to sign in', async (entry, fix) => {
  const { cli, requests } = await projectAt(entry);
  const { exitCode, stderr } = await cli.assay('run', '--preflight-only');

  expect([exitCode, requests]).toEqual([1, []]);
  expect(stderr).toContain('The provider "cloud" has no working credentials');
  expect(stderr).toMatch(fix);
});

test("with no key, Azure is called with the token of the user's own sign-in", async () => {
  const token = { accessToken: 'made-up-entra-token', expires_on: Math.floor(Date.now() / 1000) + 3600 };
  const bin = scratchFolder({
    az: `#!/bin/sh\ncase "$*" in *ai.azure.com*) echo '${JSON.stringify(token)}';; esac\n`,
  });
  chmodSync(join(bin, 'az'), 0o755);
  const { cli, requests } = await projectAt(
    { cloud: 'azure' },
    { PATH: bin + delimiter + (process.env.PATH ?? '') },
  );
  await cli.ok('models', '--yes');

  // The free check, and then the call.
  const signedIn = {
    path: '/anthropic/v1/messages',
    headers: { authorization: 'Bearer made-up-entra-token' },
  };
  expect(requests).toMatchObject([signedIn, signedIn]);
});
