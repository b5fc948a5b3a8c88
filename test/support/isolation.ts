import { packagePath } from '../../lib/base/package-paths.js';

export const CONTAINERS_FOLDER = packagePath('.cache', 'containers');

/** Debian with no git and no Node. */
export const MINIMAL_IMAGE = 'localhost/assay-test-minimal';
/** That with git, and still no Node. */
export const BASE_IMAGE = 'localhost/assay-test-base';

/** The variables that give Podman the tests' own settings and storage, and keep `docker` from the developer's daemon. */
export const ENGINE_ENV = {
  DOCKER_HOST: `unix://${CONTAINERS_FOLDER}/no-daemon.sock`,
  CONTAINERS_CONF: `${CONTAINERS_FOLDER}/containers.conf`,
  CONTAINERS_STORAGE_CONF: `${CONTAINERS_FOLDER}/storage.conf`,
  CONTAINERS_REGISTRIES_CONF: `${CONTAINERS_FOLDER}/registries.conf`,
};

/** Variables under which neither engine answers, unless the tests are to run in containers. */
export function engineVariables(): Record<string, string> {
  return process.env.ASSAY_TEST_CONTAINERS
    ? ENGINE_ENV
    : { ...ENGINE_ENV, CONTAINERS_CONF: `${CONTAINERS_FOLDER}/none.conf` };
}

export const IN_CONTAINER = {
  sandbox: { isolation: 'container', engine: 'podman' },
  environment: { image: BASE_IMAGE },
} as const;

/** With `ASSAY_TEST_CONTAINERS` set, the tests that hold for any confining isolation run in containers. */
export const CONFINED = process.env.ASSAY_TEST_CONTAINERS
  ? IN_CONTAINER
  : ({ sandbox: { isolation: 'namespace' } } as const);
