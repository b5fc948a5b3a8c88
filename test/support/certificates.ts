import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/** The paths of a certificate and its private key. */
export interface Certificate {
  cert: string;
  key: string;
}

function create(folder: string, name: string, args: string[]): Certificate {
  const [cert, key] = [join(folder, `${name}.pem`), join(folder, `${name}.key`)];
  const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', key];
  const request = ['req', '-x509', '-days', '1', '-subj', `/CN=${name}`, '-out', cert];

  execFileSync('openssl', [...request, ...newKey, ...args], { stdio: 'pipe' });
  return { cert, key };
}

/** A certificate authority that nothing trusts until it is told to. */
export function newAuthority(folder: string, name: string): Certificate {
  return create(folder, name, []);
}

/** A certificate for a client, or for a server at `localhost`. */
export function issue(folder: string, name: string, authority: Certificate): Certificate {
  return create(folder, name, [
    ...['-CA', authority.cert, '-CAkey', authority.key],
    ...['-addext', 'basicConstraints=critical,CA:FALSE'],
    ...['-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1'],
  ]);
}
