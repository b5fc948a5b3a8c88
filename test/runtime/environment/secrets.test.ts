import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { blankSecrets, secretsIn } from '../../../lib/runtime/environment/install/secrets.js';
import { scratchFolder } from '../../support/scratch.js';

it.each([
  ['//registry.example/:_authToken=npm_abc123def456', 'npm_abc123def456'],
  ['"//registry.example/:_authToken" "npm_abc123def456"', 'npm_abc123def456'],
  ['registry=https://packages.example/Tok3n0123456789ab/team/', 'Tok3n0123456789ab'],
  ['npmAuthToken: "abc-123-def-456"', 'abc-123-def-456'],
  ['[global]\nindex-url = https://team:hunter2@packages.example/simple', 'team:hunter2'],
  ['<server><username>someone</username><password>\n  Open-Sesame\n</password></server>', 'Open-Sesame'],
  ['[registry]\ntoken = "cio0123456789"', 'cio0123456789'],
  ['machine git.example login ghp_0123456789abcdefghij password x-oauth-basic', 'ghp_0123456789abcdefghij'],
  ['machine git.example login someone password Open-Sesame', 'Open-Sesame'],
])('finds the secret in %j', (text, secret) => {
  expect(secretsIn([text], {})).toEqual([secret]);
});

it('finds the value of a variable that a setting takes its token from, whatever its name', () => {
  expect(secretsIn(['//registry.example/:_authToken=${PACKAGES}'], { PACKAGES: '/abc+123/def==' })).toEqual([
    '/abc+123/def==',
  ]);
});

it('takes no comment, word, path or reference for a secret, since packages hold those by chance', () => {
  const settings = [
    '# auth: see-the-documentation\nsonar.projectKey=com.example.shop',
    'always-auth=true\nkeyring-provider = subprocess\npassword = configuration',
    'key=/etc/ssl/client.pem\n_authToken=${REGISTRY_TOKEN}\nregistry=https://contributor@packages.example',
  ];
  const env = { UV_KEYRING_PROVIDER: 'sub-process-name', NPM_TOKEN: 'npm_abc123def456' };

  expect(secretsIn(settings, env)).toEqual([env.NPM_TOKEN]);
});

it.each([
  ['that is not ASCII', ['Sésame-1234'], 'Sésame-1234', 12],
  ['that begins with another', ['token-12345', 'token-12345-more'], 'token-12345-more', 16],
])('blanks every byte of a secret %s', async (_, secrets, written, bytes) => {
  const folder = scratchFolder({ settings: `é=${written};` });
  await blankSecrets(folder, { registry: { secrets } });

  expect(readFileSync(join(folder, 'settings'), 'utf8')).toBe(`é=${'*'.repeat(bytes)};`);
});
