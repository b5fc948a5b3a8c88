import { availableParallelism } from 'node:os';
import { LONG, WITH_SYSTEM } from './test/tiers.js';

const pathOf = (name) => `<rootDir>/test/${name}.test.ts`;

const shared = {
  extensionsToTreatAsEsm: ['.ts', '.tsx'],
  transform: {
    '\\.tsx?$': [
      '@swc/jest',
      { jsc: { target: 'es2023', transform: { react: { runtime: 'automatic', importSource: 'preact' } } } },
    ],
  },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  // Jest's default clean-up makes any later write to a global object overflow the stack, such as that of a
  // library's timer or socket which outlives its test file.
  testEnvironmentOptions: { globalsCleanup: 'off' },
  roots: ['<rootDir>/test'],
  modulePathIgnorePatterns: ['<rootDir>/test/fixtures'],
  globalSetup: '<rootDir>/scripts/clean-environment.js',
};

/** Suites that need something beyond a clone; each has an npm script. `timed` runs alone. */
const separate = [
  'conformance',
  'real-agents',
  'real-model',
  'browser',
  'system',
  'timed',
  'slow',
  'ecosystems',
  'containers',
  'peers',
];

export default {
  testTimeout: 300_000,
  // End-to-end tests mostly wait on other processes, so even two cores have room for more than one.
  maxWorkers: Math.max(3, Math.floor(availableParallelism() / 2)),
  projects: [
    {
      ...shared,
      displayName: 'core',
      testMatch: ['**/*.test.ts'],
      testPathIgnorePatterns: [
        ...separate.map((name) => `<rootDir>/test/${name}/`),
        ...WITH_SYSTEM.map(pathOf),
      ],
    },
    ...separate.map((name) => ({
      ...shared,
      displayName: name,
      testMatch: [`**/test/${name}/**/*.test.ts`, ...(name === 'system' ? WITH_SYSTEM.map(pathOf) : [])],
      testPathIgnorePatterns: process.env.ASSAY_TEST_SHORT ? LONG.map(pathOf) : [],
    })),
  ],
};
