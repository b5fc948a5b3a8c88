import type { Provider } from '../../../../domain/model.js';
import { bearer } from '../../apis/openai.js';
import type { ApiCall, Cloud, WireRequest } from '../kind.js';
import { appendPath, checkRegion, lazily, missing, segment, setting, withVersionInBody } from './shared.js';

const REGION = /^(global|us|eu|[a-z]+-[a-z]+\d+)$/;
/** List prices are for the global endpoint, and regional endpoints can cost 10% more. */
const REGIONAL_MARKUP = 1.1;

const PROJECT_VARIABLES = ['GOOGLE_CLOUD_PROJECT', 'GCLOUD_PROJECT'];
/** Claude Code and Gemini CLI each have their own names for these. */
const VARIABLES = {
  claude: {
    region: ['CLOUD_ML_REGION', 'GOOGLE_CLOUD_LOCATION'],
    project: ['ANTHROPIC_VERTEX_PROJECT_ID', ...PROJECT_VARIABLES],
    baseUrl: 'ANTHROPIC_VERTEX_BASE_URL',
  },
  gemini: {
    region: ['GOOGLE_CLOUD_LOCATION', 'CLOUD_ML_REGION'],
    project: [...PROJECT_VARIABLES, 'ANTHROPIC_VERTEX_PROJECT_ID'],
    baseUrl: 'GOOGLE_VERTEX_BASE_URL',
  },
};

/** The library keeps the token that it gets, and renews it before it expires. */
const client = lazily(async () => {
  const { GoogleAuth } = await import('google-auth-library');
  return new GoogleAuth({ scopes: 'https://www.googleapis.com/auth/cloud-platform' }).getClient();
});

function hostIn(region: string): string {
  if (region === 'global') return 'aiplatform.googleapis.com';
  return region.includes('-')
    ? `${region}-aiplatform.googleapis.com`
    : `aiplatform.${region}.rep.googleapis.com`;
}

function modelUrl(provider: Provider, version: string, publisher: string, method: string): URL {
  const { baseUrl, project = '', region = '' } = provider;
  const place = `/projects/${segment(project)}/locations/${region}`;
  const versioned = /\/v1(beta1)?\/?$/.test(baseUrl) ? '' : version;
  return appendPath(baseUrl, `${versioned}${place}/publishers/${publisher}/models/${method}`);
}

function toClaude(call: ApiCall, provider: Provider): WireRequest {
  const { headers, body } = withVersionInBody(call, 'vertex-2023-10-16');
  const isCount = call.action === 'count';
  const predict = `${segment(call.model)}:${call.stream ? 'streamRawPredict' : 'rawPredict'}`;

  return {
    method: 'POST',
    url: modelUrl(provider, '/v1', 'anthropic', isCount ? 'count-tokens:rawPredict' : predict),
    headers,
    body: JSON.stringify(isCount ? body : { ...body, model: undefined }),
  };
}

function toGemini({ model, path, query, headers, body }: ApiCall, provider: Provider): WireRequest {
  const url = modelUrl(provider, '/v1beta1', 'google', segment(model) + path.slice(path.lastIndexOf(':')));
  url.search = query.toString();
  return { method: 'POST', url, headers, body };
}

export const vertex: Cloud = {
  variables: /^(GOOGLE_|GCLOUD_|GCE_|CLOUDSDK_|CLOUD_ML_|METADATA_SERVER_|ANTHROPIC_VERTEX_)/,

  locate(entry, api, env) {
    const names = api === 'anthropic' ? VARIABLES.claude : VARIABLES.gemini;
    const named = setting(entry.region, env, ...names.region);
    const region = checkRegion(
      named ?? missing('region', 'global', names.region.join(' or ')),
      REGION,
      'us-east5',
    );

    return {
      ...entry,
      region,
      project:
        setting(entry.project, env, ...names.project) ??
        missing('project', 'my-project', 'GOOGLE_CLOUD_PROJECT'),
      baseUrl: setting(entry.baseUrl, env, names.baseUrl) ?? `https://${hostIn(region)}`,
    };
  },

  address: (call, provider) => (call.api === 'anthropic' ? toClaude : toGemini)(call, provider),

  async signIn(_request, _provider, key) {
    return key ? bearer(key) : Object.fromEntries(await (await client()).getRequestHeaders());
  },

  markup: ({ region }) => (region === 'global' ? 1 : REGIONAL_MARKUP),

  fixes: {
    credentials:
      'Run "gcloud auth application-default login", or set GOOGLE_APPLICATION_CREDENTIALS, for an identity with the role Vertex AI User in that "project"',
    address: 'Correct its "region" or its "baseUrl"',
    model: 'Enable it in Model Garden, or correct its name or the provider\'s "region" or "project"',
  },
};
