import { X509Certificate } from 'node:crypto';
import { cpSync, statSync, truncateSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { ensureCertificate, keyFile, SERVER_NAME } from '../../worker/server-certificate.js';
import { scratchFolder } from '../support/scratch.js';

it("keeps a project's certificate, with a key that only the owner can read", async () => {
  const folder = scratchFolder();
  const first = await ensureCertificate(folder);

  expect(await ensureCertificate(folder)).toBe(first);
  expect(first).not.toContain('PRIVATE KEY');
  expect(statSync(keyFile(folder)).mode & 0o777).toBe(0o600);
});

it('gives a copy of a project a certificate of its own', async () => {
  const [original, copy] = [scratchFolder(), scratchFolder()];
  const first = new X509Certificate(await ensureCertificate(original));
  cpSync(original, copy, { recursive: true });
  const second = new X509Certificate(await ensureCertificate(copy));

  expect([second.verify(second.publicKey), second.verify(first.publicKey)]).toEqual([true, false]);
});

it('replaces a key that a full disk cut short', async () => {
  const folder = scratchFolder();
  const first = await ensureCertificate(folder);
  truncateSync(keyFile(folder), first.length + 40);
  const second = await ensureCertificate(folder);

  expect(second).not.toBe(first);
  expect(new X509Certificate(second).checkHost(SERVER_NAME)).toBe(SERVER_NAME);
});
