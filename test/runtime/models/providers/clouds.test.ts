import { join } from 'node:path';
import { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk';
import { AnthropicFoundry } from '@anthropic-ai/foundry-sdk';
import Anthropic from '@anthropic-ai/sdk';
import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import { GoogleGenAI } from '@google/genai';
import { describe, expect, test } from '@jest/globals';
import OpenAI, { AzureOpenAI } from 'openai';
import { parseJson } from '../../../../lib/base/json.js';
import { configSchema } from '../../../../lib/domain/config.js';
import { APIS } from '../../../../lib/runtime/models/apis/table.js';
import { resolveModel } from '../../../../lib/runtime/models/resolve.js';
import { startHttpServer, type Received } from '../../../support/http-server.js';
import { scratchFolder, writeFiles } from '../../../support/scratch.js';
import { ask, open } from '../../gateway/rig.js';
import { frame, GOOGLE_TOKEN, isSignedWith, startCloud, USAGE } from './cloud-server.js';

const AWS_SECRET = 'made-up-aws-secret';
const KEY = 'made-up-cloud-key';
const cloud = await startCloud();
const home = scratchFolder({ subject: 'made-up-subject-token' });

writeFiles(home, {
  'google.json': {
    type: 'external_account',
    audience: 'made-up-audience',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${cloud.url}/token`,
    credential_source: { file: join(home, 'subject') },
    quota_project_id: 'payer',
  },
});

// The clouds' libraries read the process's own variables. None may look for a metadata server.
Object.assign(process.env, {
  HOME: home,
  AWS_ACCESS_KEY_ID: 'AKIDMADEUP',
  AWS_SECRET_ACCESS_KEY: AWS_SECRET,
  AWS_SESSION_TOKEN: 'made-up-session-token',
  AWS_EC2_METADATA_DISABLED: 'true',
  GOOGLE_APPLICATION_CREDENTIALS: join(home, 'google.json'),
  GOOGLE_CLOUD_PROJECT: 'p1',
  METADATA_SERVER_DETECTION: 'none',
});

async function gatewayTo(entry: object, name: string, id?: string) {
  const providers = { cloud: { baseUrl: cloud.url, ...entry } };
  const config = configSchema.parse({
    providers,
    models: { [name]: { id, price: { input: 1, output: 1 } } },
  });
  const model = await resolveModel(name, config, { KEY }, { apis: APIS });
  return open({ models: [model], env: { KEY } });
}

/** What tells one client from another, and what differs in any two signed requests. */
const OWN_HEADERS =
  /^(user-agent|x-stainless-.*|x-goog-api-client|accept.*|sec-fetch-mode|connection|content-length|x-amz-date|x-amz-content-sha256)$/;

function essenceOf({ method, url, headers, body }: Received) {
  const kept = Object.entries(headers).filter(([name]) => !OWN_HEADERS.test(name));
  const authorization = headers.authorization?.replace(/, SignedHeaders=.*/, '');
  return {
    method,
    url,
    headers: { ...Object.fromEntries(kept), authorization },
    body: parseJson(body.toString()),
  };
}

/** Makes one call with the cloud's SDK and with the vendor's plain SDK through the gateway, and gives both requests. */
async function expectAlike<Client>(
  direct: Client,
  relayed: Client,
  call: (client: Client) => Promise<unknown>,
) {
  const expected = await call(direct);
  const theirs = cloud.requests.at(-1) as Received;
  expect(await call(relayed)).toEqual(expected);

  const ours = cloud.requests.at(-1) as Received;
  expect(ours).not.toBe(theirs);
  expect(essenceOf(ours)).toEqual(essenceOf(theirs));
  return [theirs, ours];
}

const collect = async (events: AsyncIterable<unknown>) => {
  const all: unknown[] = [];
  for await (const event of events) all.push(event);
  return all;
};

interface Claude {
  messages: Pick<Anthropic['messages'], 'create' | 'countTokens'>;
  beta: { messages: Pick<Anthropic['beta']['messages'], 'create'> };
}
const messages = [{ role: 'user' as const, content: 'Héllo' }];

describe.each<[string, (model: string) => (client: Claude) => Promise<unknown>]>([
  ['a call', (model) => (client) => client.messages.create({ model, messages, max_tokens: 50 })],
  [
    'a stream with beta features',
    (model) => async (client) =>
      collect(
        await client.beta.messages.create({
          model,
          messages,
          max_tokens: 50,
          stream: true,
          betas: ['one', 'two'],
        }),
      ),
  ],
  ['a count of tokens', (model) => (client) => client.messages.countTokens({ model, messages })],
])("%s to Claude is sent as the cloud's SDK sends it", (_name, callTo) => {
  const through = ({ url }: { url: string }) => new Anthropic({ baseURL: url, apiKey: 'throwaway' });

  test.each([
    'us.anthropic.claude-sonnet-4-5-20250929-v1:0',
    'arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc',
  ])('at Bedrock, signed, for %s', async (model) => {
    const gateway = await gatewayTo({ cloud: 'bedrock', region: 'eu-west-1' }, model);
    const sdk = new AnthropicBedrock({ baseURL: cloud.url, awsRegion: 'eu-west-1' });
    const requests = await expectAlike<Claude>(sdk, through(gateway), callTo(model));

    expect(requests.map((request) => isSignedWith(AWS_SECRET, request))).toEqual([true, true]);
    expect(requests.map((request) => isSignedWith('another', request))).toEqual([false, false]);
  });

  test('at Bedrock, with an API key', async () => {
    const model = 'global.anthropic.claude-sonnet-4-6';
    const gateway = await gatewayTo({ cloud: 'bedrock', region: 'us-east-1', apiKeyEnv: 'KEY' }, model);
    await expectAlike<Claude>(
      new AnthropicBedrock({ baseURL: cloud.url, apiKey: KEY }),
      through(gateway),
      callTo(model),
    );
  });

  test('at Vertex', async () => {
    const model = 'claude-sonnet-4-5@20250929';
    const gateway = await gatewayTo({ cloud: 'vertex', region: 'us-east5', project: 'p1' }, model);
    const sdk = new AnthropicVertex({ baseURL: `${cloud.url}/v1`, region: 'us-east5', projectId: 'p1' });
    const [, ours] = await expectAlike<Claude>(sdk, through(gateway), callTo(model));

    expect(ours?.headers).toMatchObject({
      authorization: `Bearer ${GOOGLE_TOKEN}`,
      'x-goog-user-project': 'payer',
    });
  });

  test('at Azure', async () => {
    const gateway = await gatewayTo({ cloud: 'azure', apiKeyEnv: 'KEY' }, 'claude-sonnet-4-6');
    const sdk = new AnthropicFoundry({ baseURL: `${cloud.url}/anthropic/`, apiKey: KEY });
    await expectAlike<Claude>(sdk, through(gateway), callTo('claude-sonnet-4-6'));
  });
});

test.each(['generateContent', 'generateContentStream'] as const)(
  "%s is sent to Vertex as Google's SDK sends it",
  async (method) => {
    const gateway = await gatewayTo({ cloud: 'vertex', region: 'global', project: 'p1' }, 'gemini-3.5-flash');
    const sdk = new GoogleGenAI({
      vertexai: true,
      project: 'p1',
      location: 'global',
      httpOptions: { baseUrl: cloud.url },
    });
    const relayed = new GoogleGenAI({
      apiKey: 'throwaway',
      vertexai: false,
      httpOptions: { baseUrl: gateway.url },
    });

    await expectAlike(sdk, relayed, async ({ models }) => {
      const reply = await models[method]({
        model: 'gemini-3.5-flash',
        contents: 'Hello',
        config: { maxOutputTokens: 50 },
      });
      return 'text' in reply ? reply.text : (await collect(reply)).length;
    });
    expect(gateway.calls).toMatchObject([{ usage: USAGE }]);
  },
);

describe.each<[string, (client: OpenAI) => Promise<unknown>]>([
  [
    'Chat Completions',
    (client) => client.chat.completions.create({ model: 'gpt-5.5', messages, max_completion_tokens: 50 }),
  ],
  [
    'Responses',
    (client) => client.responses.create({ model: 'gpt-5.5', input: 'Hello', max_output_tokens: 50 }),
  ],
])("a call in %s is sent to Azure as OpenAI's SDK sends it", (_name, call) => {
  test.each([undefined, '2025-04-01-preview'])('with the API version %s', async (apiVersion) => {
    const gateway = await gatewayTo({ cloud: 'azure', apiKeyEnv: 'KEY', apiVersion }, 'gpt-5.5');
    const sdk = apiVersion
      ? new AzureOpenAI({ endpoint: cloud.url, apiKey: KEY, apiVersion })
      : new OpenAI({
          baseURL: `${cloud.url}/openai/v1`,
          apiKey: KEY,
          defaultHeaders: { 'api-key': KEY, authorization: null },
        });

    await expectAlike(sdk, new OpenAI({ baseURL: `${gateway.url}/v1`, apiKey: 'throwaway' }), call);
    expect(gateway.calls).toMatchObject([{ usage: USAGE }]);
  });
});

test.each([
  ['bedrock', 'us-east-1', 'bedrock-2023-05-31', '/model/the-id/invoke-with-response-stream'],
  [
    'vertex',
    'global',
    'vertex-2023-10-16',
    '/v1/projects/p1/locations/global/publishers/anthropic/models/the-id:streamRawPredict',
  ],
])(
  "at %s a call in the API's first version gets that cloud's name for it, and the model's id",
  async (name, region, version, path) => {
    const gateway = await gatewayTo({ cloud: name, region, project: 'p1' }, 'claude-sonnet-4-6', 'the-id');
    await ask(gateway.url, 'anthropic', { model: 'claude-sonnet-4-6', stream: true });

    expect(essenceOf(cloud.requests.at(-1) as Received)).toMatchObject({
      url: path,
      body: { anthropic_version: version },
    });
    expect(gateway.calls).toMatchObject([{ usage: USAGE, error: null }]);
  },
);

test("an exception inside Bedrock's stream is waited out at no cost, and the session token is not repeated", async () => {
  const { url } = await startHttpServer(({ headers }, response) => {
    const message = `Slow down, ${String(headers['x-amz-security-token'])}.`;
    response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' });
    response.end(
      frame({ ':message-type': 'exception', ':exception-type': 'throttlingException' }, { message }),
    );
  });
  const provider = {
    name: 'aws',
    cloud: 'bedrock' as const,
    api: 'anthropic' as const,
    region: 'us-east-1',
    baseUrl: url,
  };
  const model = { name: 'model-a', provider, apis: [provider.api], price: { input: 1, output: 1 } };
  const gateway = await open({ models: [model], pause: () => Promise.resolve() });
  await ask(gateway.url, 'anthropic', { stream: true });

  expect(gateway.calls.map(({ cost }) => cost)).toEqual(Array(10).fill(0));
  expect(gateway.fault()?.message).toContain('throttlingException: Slow down, [key].');
});
