import { causeOf } from '../../../base/input-error.js';
import { send } from '../../../base/network.js';
import { readBatches } from './file.js';

const TIMEOUT_MS = 30_000;

function endpointOf(env: NodeJS.ProcessEnv): string | null {
  if (env.OTEL_SDK_DISABLED === 'true' || env.OTEL_TRACES_EXPORTER === 'none') return null;

  const base = env.OTEL_EXPORTER_OTLP_ENDPOINT?.replace(/\/+$/, '');
  return env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || (base ? `${base}/v1/traces` : null);
}

function headersOf(env: NodeJS.ProcessEnv): Record<string, string> {
  const list = env.OTEL_EXPORTER_OTLP_TRACES_HEADERS ?? env.OTEL_EXPORTER_OTLP_HEADERS ?? '';
  const pairs = [...list.matchAll(/([^=,]+)=([^,]*)/g)];
  return Object.fromEntries(
    pairs.map(([, name = '', value = '']) => [name.trim(), decodeURIComponent(value.trim())]),
  );
}

/** Sends a trace to the OTLP/HTTP endpoint in the standard `OTEL_*` variables. Null if none is set or export is off. */
export async function exportTrace(
  file: string,
  env: NodeJS.ProcessEnv,
): Promise<{ error: string | null } | null> {
  const endpoint = endpointOf(env);
  if (endpoint === null) return null;

  try {
    const headers = { ...headersOf(env), 'content-type': 'application/json' };
    for await (const body of readBatches(file)) {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const response = await send(new URL(endpoint), env, { method: 'POST', headers, body, signal });
      await response.body.dump();
      if (response.statusCode >= 300) return { error: `the endpoint answered ${response.statusCode}` };
    }
    return { error: null };
  } catch (error) {
    return { error: causeOf(error) };
  }
}
