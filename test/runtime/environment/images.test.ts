import { expect, it } from '@jest/globals';
import { copiedBy } from '../../../lib/runtime/environment/images/copied.js';
import { mergeVariables } from '../../../lib/runtime/environment/variables.js';

const PATHS = ['package.json', 'package-lock.json', 'src/a.js', 'my file'];

it.each([
  ['RUN --mount=type=cache,target=/a true\nCOPY --from=other /src /src', []],
  ['COPY --chown=1 package*.json \\\n  /app/', ['package.json', 'package-lock.json']],
  ['copy ./src/ /app/src\nADD ["my file", "/"]', ['src/a.js', 'my file']],
  ['COPY . /app', PATHS],
  ['COPY $FOLDER /app', PATHS],
  ['RUN --mount=type=bind,target=/a true', PATHS],
])('gives the build of %j only what it copies', (dockerfile, copied) => {
  expect(PATHS.filter((path) => copiedBy(dockerfile)(path))).toEqual(copied);
});

it("adds the user's options to Assay's, and lets any other variable replace its own", () => {
  expect(
    mergeVariables({ MAVEN_OPTS: '-Da', GOPROXY: 'off' }, { MAVEN_OPTS: '-Xmx1g', GOPROXY: 'direct' }),
  ).toEqual({
    MAVEN_OPTS: '-Da -Xmx1g',
    GOPROXY: 'direct',
  });
});
