import { beforeAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import getPort from 'get-port';
import { until } from '../support/cli.js';
import { recordOf } from '../support/dataset-runs.js';
import { testProject, testProvider } from '../support/project.js';
import { KEY_ENV, sampleFiles, scriptedModel } from '../support/samples.js';
import { atEnd, scratchFolder } from '../support/scratch.js';
import { programOf } from './places.js';

interface Span {
  name: string;
  context: { span_id: string };
  attributes: object;
}

const [port, grpcPort] = [await getPort(), await getPort()];
const url = `http://127.0.0.1:${port}`;

beforeAll(async () => {
  const env = {
    HOME: scratchFolder(),
    PHOENIX_HOST: '127.0.0.1',
    PHOENIX_PORT: String(port),
    // Phoenix opens this one on every address, and has no setting for that.
    PHOENIX_GRPC_PORT: String(grpcPort),
    PHOENIX_TELEMETRY_ENABLED: 'false',
    PHOENIX_ALLOW_EXTERNAL_RESOURCES: 'false',
  };
  const phoenix = execa(programOf('phoenix'), ['serve'], { env, extendEnv: false, reject: false });
  atEnd(async () => {
    phoenix.kill('SIGKILL');
    await phoenix;
  });

  await until(async () => {
    if (phoenix.exitCode !== null) throw new Error(`Phoenix ended: ${(await phoenix).stderr}`);
    return (await fetch(`${url}/healthz`).catch(() => null))?.ok;
  });
});

test.each([
  ['unset', { OTEL_EXPORTER_OTLP_ENDPOINT: url }],
  [
    'grpc',
    { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${grpcPort}`, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' },
  ],
])('with the protocol %s, Phoenix shows a cell as an agent over its model call', async (run, variables) => {
  const provider = await testProvider(() => `The answer of ${run}.`);
  const config = { arms: { grep: {} }, defaults: { agents: ['api'], models: ['scripted'], reps: 1 } };
  const cli = testProject(sampleFiles(1, { ...config, ...scriptedModel(provider) }), {
    ...KEY_ENV,
    ...variables,
  });
  await cli.ok('run', '--run-id', run, '--no-baseline', '--no-judge', '--yes');

  const { trace, usage } = await recordOf(cli, run);
  expect(trace.export).toEqual({ error: null });

  const [call, cell] = await until(async () => {
    const { data } = (await (await fetch(`${url}/v1/projects/default/spans`)).json()) as { data: Span[] };
    const spans = data.filter((span) => JSON.stringify(span).includes(`The answer of ${run}.`));
    return spans.length === 2 && spans.sort((a, b) => a.name.localeCompare(b.name));
  });
  expect(cell).toMatchObject({ name: 'invoke_agent api', span_kind: 'AGENT', parent_id: null });
  expect(call).toMatchObject({ name: 'chat scripted', span_kind: 'LLM', parent_id: cell?.context.span_id });
  expect(call?.attributes).toMatchObject({
    'llm.token_count.prompt': usage.input_tokens,
    'llm.token_count.completion': usage.output_tokens,
    'llm.output_messages.0.message.role': 'assistant',
  });
});
