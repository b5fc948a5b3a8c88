import type { SpanExporter } from '@opentelemetry/sdk-trace';
import { causeOf, listOf } from '../../../base/input-error.js';
import { objectOf } from '../../../base/json.js';
import { proxyAgents } from '../../../base/network.js';

const UNSUPPORTED_MEDIA_TYPE = 415;

/** A setting for traces, or else the one for every signal. */
const setting = (name: string) =>
  process.env[`OTEL_EXPORTER_OTLP_TRACES_${name}`] || process.env[`OTEL_EXPORTER_OTLP_${name}`];

async function httpOptions() {
  const url = URL.parse(setting('ENDPOINT') ?? '');
  if (!url?.host) throw new Error('OTEL_EXPORTER_OTLP_ENDPOINT must be a URL, such as http://localhost:4318');

  const { httpAgent } = await proxyAgents(url, process.env);
  return httpAgent ? { httpAgentOptions: () => httpAgent } : {};
}

/** Each reads the endpoint, headers, time limit, compression and certificates from the environment itself. */
const EXPORTERS = new Map<string, () => Promise<SpanExporter>>([
  [
    'http/json',
    async () =>
      new (await import('@opentelemetry/exporter-trace-otlp-http')).OTLPTraceExporter(await httpOptions()),
  ],
  [
    'http/protobuf',
    async () =>
      new (await import('@opentelemetry/exporter-trace-otlp-proto')).OTLPTraceExporter(await httpOptions()),
  ],
  ['grpc', async () => new (await import('@opentelemetry/exporter-trace-otlp-grpc')).OTLPTraceExporter()],
]);

async function sendAs(protocol: string, file: string): Promise<void> {
  const openExporter = EXPORTERS.get(protocol);
  if (!openExporter) {
    const known = listOf([...EXPORTERS.keys()]);
    throw new Error(`OTEL_EXPORTER_OTLP_PROTOCOL is "${protocol}", and the protocols are ${known}`);
  }

  const { sendTrace } = await import('./send.js');
  await sendTrace(file, await openExporter());
}

function problemOf(error: unknown): string {
  const { name, code } = objectOf(error);
  return name === 'OTLPExporterError' && typeof code === 'number'
    ? `the endpoint answered ${code}`
    : causeOf(error);
}

/** Sends a trace to the OTLP endpoint in the standard `OTEL_*` variables. Null if none is set or export is off. */
export async function exportTrace(file: string): Promise<{ error: string | null } | null> {
  const isOff = process.env.OTEL_SDK_DISABLED === 'true' || process.env.OTEL_TRACES_EXPORTER === 'none';
  if (isOff || !setting('ENDPOINT')) return null;

  const protocol = setting('PROTOCOL');
  try {
    // JSON is the default that Assay's users rely on, and protobuf the only one that some receivers take.
    await sendAs(protocol || 'http/json', file).catch((error: unknown) => {
      if (protocol || objectOf(error).code !== UNSUPPORTED_MEDIA_TYPE) throw error;
      return sendAs('http/protobuf', file);
    });
    return { error: null };
  } catch (error) {
    return { error: problemOf(error) };
  }
}
