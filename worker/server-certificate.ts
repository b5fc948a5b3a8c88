/** The certificate by which Assay's workers and commands tell their project's server from any other on its port. */
import { createPrivateKey, generateKeyPairSync, sign, X509Certificate } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { contentKey } from '../lib/base/hash.js';

/** The host name in every project's certificate. It is never looked up. */
export const SERVER_NAME = 'assay.localhost';

/** ASN.1 tags. The last three are X.509's own. */
const TAG = {
  integer: 0x02,
  bits: 0x03,
  octets: 0x04,
  id: 0x06,
  text: 0x0c,
  shortTime: 0x17,
  time: 0x18,
  sequence: 0x30,
  set: 0x31,
  dnsName: 0x82,
  version: 0xa0,
  extensions: 0xa3,
};
const OBJECT_ID = { ecdsaWithSha256: '2a8648ce3d040302', commonName: '550403', subjectAltName: '551d11' };

/** One DER value of under 64 KB. */
function der(tag: number, ...parts: (Buffer | string)[]): Buffer {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = content;

  if (length < 0x80) return Buffer.from([tag, length, ...content]);
  if (length < 0x100) return Buffer.from([tag, 0x81, length, ...content]);
  return Buffer.from([tag, 0x82, length >> 8, length & 0xff, ...content]);
}

const sequence = (...parts: Buffer[]) => der(TAG.sequence, ...parts);
const objectId = (hex: string) => der(TAG.id, Buffer.from(hex, 'hex'));
const integer = (value: number) => der(TAG.integer, Buffer.of(value));

/** A new key and its self-signed certificate, which never expires, as PEM. Node reads certificates but makes none. */
function selfSigned(subject: string): string {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const algorithm = sequence(objectId(OBJECT_ID.ecdsaWithSha256));
  const name = sequence(der(TAG.set, sequence(objectId(OBJECT_ID.commonName), der(TAG.text, subject))));
  const validity = sequence(der(TAG.shortTime, '700101000000Z'), der(TAG.time, '99991231235959Z'));
  const hostNames = der(TAG.octets, sequence(der(TAG.dnsName, SERVER_NAME)));

  const body = sequence(
    der(TAG.version, integer(2)),
    integer(1),
    algorithm,
    name,
    validity,
    name,
    publicKey.export({ type: 'spki', format: 'der' }),
    der(TAG.extensions, sequence(sequence(objectId(OBJECT_ID.subjectAltName), hostNames))),
  );
  const signature = der(TAG.bits, Buffer.of(0), sign('sha256', body, privateKey));
  const certificate = new X509Certificate(sequence(body, algorithm, signature));

  return certificate.toString() + privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
}

/** Holds the server's key and its certificate. */
export const keyFile = (stateDir: string) => join(stateDir, 'temporal.pem');

async function storedCertificate(stateDir: string): Promise<X509Certificate | undefined> {
  try {
    const pem = await readFile(keyFile(stateDir));
    const certificate = new X509Certificate(pem);
    return certificate.checkPrivateKey(createPrivateKey(pem)) ? certificate : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The project's certificate. It is kept, so that workers outlive a restart of the server. It names the folder, so that
 * a copy of the project gets one of its own.
 */
export async function ensureCertificate(stateDir: string): Promise<string> {
  const subject = `assay-${contentKey(stateDir).slice(0, 12)}`;
  const stored = await storedCertificate(stateDir);
  if (stored?.subject === `CN=${subject}`) return stored.toString();

  const pem = selfSigned(subject);
  await rm(keyFile(stateDir), { force: true });
  await writeFile(keyFile(stateDir), pem, { mode: 0o600, flag: 'wx' });
  return new X509Certificate(pem).toString();
}
