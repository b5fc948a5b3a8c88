import { countOf, objectOf, type JsonObject } from '../../../../base/json.js';
import { proxyAgents } from '../../../../base/network.js';
import { bearer } from '../../apis/openai.js';
import type { ApiCall, Cloud, WireRequest } from '../kind.js';
import { decodeBedrock } from './bedrock-replies.js';
import {
  appendPath,
  checkRegion,
  firstSet,
  lazily,
  missing,
  segment,
  setting,
  withVersionInBody,
} from './shared.js';

const REGION = /^[a-z]{2,4}(-[a-z]+)+-\d+$/;
/** Beta features that are kept out of the body, as Claude Code does, because Bedrock rejects those it does not know. */
const ONLY_IN_HEADER = /^(claude-code|effort)-/;
const SMALLEST_LIMIT = 1024;

/** The library keeps the credentials that it finds, and renews them before they expire. */
const credentialChain = lazily(async () => {
  // Silences the SDK's warning that later releases drop Node 20. The locked release supports it.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

  const { defaultProvider } = await import('@aws-sdk/credential-provider-node');
  const requestHandler = await proxyAgents(new URL('https://sts.amazonaws.com'), process.env);
  return defaultProvider({ clientConfig: { requestHandler } });
});

async function sign({ method, url, headers, body }: WireRequest, region: string) {
  const [{ SignatureV4 }, { Sha256 }, credentials] = await Promise.all([
    import('@smithy/signature-v4'),
    import('@smithy/core/checksum'),
    credentialChain(),
  ]);

  const signer = new SignatureV4({ service: 'bedrock', region, credentials, sha256: Sha256 });
  const signed = await signer.sign({
    method,
    protocol: url.protocol,
    hostname: url.hostname,
    path: url.pathname,
    query: Object.fromEntries(url.searchParams),
    headers: { ...headers, host: url.host },
    body,
  });
  return signed.headers;
}

/** Bedrock counts the tokens of a whole call, which must have an output limit above its thinking budget. */
function countingBody(body: JsonObject): JsonObject {
  const budget = countOf(objectOf(body.thinking).budget_tokens) ?? 0;
  const call = JSON.stringify({
    ...body,
    max_tokens: body.max_tokens ?? Math.max(SMALLEST_LIMIT, budget + 1),
  });
  return { input: { invokeModel: { body: Buffer.from(call).toString('base64') } } };
}

function invocation(call: ApiCall, baseUrl: string): WireRequest {
  const { headers, body: whole } = withVersionInBody(call, 'bedrock-2023-05-31');
  const { model, stream, ...body } = whole;
  body.anthropic_beta ??= headers['anthropic-beta']
    ?.split(',')
    .map((feature) => feature.trim())
    .filter((feature) => !ONLY_IN_HEADER.test(feature));

  const invoke = call.stream ? 'invoke-with-response-stream' : 'invoke';
  const action = call.action === 'count' ? 'count-tokens' : invoke;
  return {
    method: 'POST',
    url: appendPath(baseUrl, `/model/${segment(call.model)}/${action}`),
    headers,
    body: JSON.stringify(call.action === 'count' ? countingBody(body) : body),
  };
}

export const bedrock: Cloud = {
  variables: /^(AWS|ANTHROPIC_BEDROCK)_/,

  locate(entry, _api, env) {
    const named = setting(entry.region, env, 'AWS_REGION', 'AWS_DEFAULT_REGION');
    const region = checkRegion(named ?? missing('region', 'us-east-1', 'AWS_REGION'), REGION, 'us-east-1');
    const ownUrl = setting(
      entry.baseUrl,
      env,
      'ANTHROPIC_BEDROCK_BASE_URL',
      'AWS_ENDPOINT_URL_BEDROCK_RUNTIME',
    );

    return {
      ...entry,
      region,
      baseUrl: ownUrl ?? `https://bedrock-runtime.${region}.amazonaws.com`,
      apiKeyEnv: entry.apiKeyEnv ?? firstSet(env, 'AWS_BEARER_TOKEN_BEDROCK'),
    };
  },

  address: (call, { baseUrl }) =>
    call.api === 'anthropic'
      ? invocation(call, baseUrl)
      : {
          method: 'POST',
          url: appendPath(baseUrl, `/openai${call.path}`),
          headers: call.headers,
          body: call.body,
        },

  signIn: (request, { region = '' }, key) => (key ? Promise.resolve(bearer(key)) : sign(request, region)),

  decode: decodeBedrock,

  fixes: {
    credentials:
      'Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_BEARER_TOKEN_BEDROCK, for an identity that may call bedrock:InvokeModel',
    address: 'Correct its "region" or its "baseUrl"',
    model:
      'Give the model the "id" of an inference profile in that region, such as "us.anthropic.claude-sonnet-4-6"',
  },
};
