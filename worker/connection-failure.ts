import { InputError, messageOf } from '../lib/base/input-error.js';
import { SERVER_NAME } from './server-certificate.js';
import type { Target } from './target.js';

/** Each pattern covers two wordings, because commands use Node's gRPC client and workers use Rust's. */
const REFUSED = /UNAUTHENTICATED|PERMISSION_DENIED|valid authentication credentials|does not have permission/;
const UNTRUSTED = /InvalidCertificate|unable to (verify|get)|self.signed|certificate has expired|altnames/;
const NO_LISTENER = /ECONNREFUSED|ConnectionRefused|ENOTFOUND|Name resolution|dns error/;

function adviceFor({ tls }: Target['options'], cause: string): string {
  if (typeof tls === 'object' && tls?.serverNameOverride === SERVER_NAME)
    return 'This is the project\'s own server. Try again, and if it still fails, run "assay down" first.';
  if (REFUSED.test(cause)) return 'Check TEMPORAL_API_KEY and TEMPORAL_NAMESPACE.';
  if (UNTRUSTED.test(cause)) {
    return 'Its certificate is not trusted: check TEMPORAL_TLS_SERVER_CA_CERT_PATH and TEMPORAL_TLS_SERVER_NAME.';
  }
  // A server that refuses a client's certificate may just hang up.
  if (tls && !NO_LISTENER.test(cause)) {
    return 'Check that it is up and uses TLS, and that it accepts the certificate in TEMPORAL_TLS_CLIENT_CERT_PATH if it asks for one.';
  }
  return 'Check that it is up; without TEMPORAL_ADDRESS, Assay starts its own.';
}

/** Says why a connection failed and what to check. The API key is redacted, since a proxy may echo it. */
export function unreachable({ options }: Target, error: unknown): InputError {
  const { address, apiKey } = options;
  const said = messageOf(error).replace(/[.\s]*(Resolution note:\s*)?$/, '');
  const cause = apiKey ? said.replaceAll(apiKey, '[redacted]') : said;

  return new InputError(`Cannot reach Temporal at ${address}: ${cause}. ${adviceFor(options, said)}`);
}
