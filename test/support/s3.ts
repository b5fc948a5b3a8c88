import { mkdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CreateBucketCommand } from '@aws-sdk/client-s3';
import { execa } from 'execa';
import getPort from 'get-port';
import { findProgram } from '../../lib/base/find-program.js';
import { openBucket } from '../../lib/storage/store/s3-client.js';

const USER = 'made-up-user';
const PASSWORD = 'made-up-password';
export const BUCKET = 'assay';

export interface S3Server {
  port: number;
  /** What a client needs to use it, and nothing else. */
  env: Record<string, string>;
  stop(): Promise<void>;
  /** Starts it again, with the same port and objects. */
  start(): Promise<void>;
}

/** MinIO serves by default, since it needs no compiler. Versity's gateway is the store of docker-compose.yml. */
const SERVERS = {
  minio: {
    from: 'the package minio-server on conda-forge',
    args: (address: string) => ['server', '--quiet', '--address', address],
    health: '/minio/health/cluster',
    env: {
      MINIO_ROOT_USER: USER,
      MINIO_ROOT_PASSWORD: PASSWORD,
      MINIO_UPDATE: 'off',
      MINIO_CALLHOME_ENABLE: 'off',
      MINIO_BROWSER: 'off',
    },
  },
  versitygw: {
    from: 'go install github.com/versity/versitygw/cmd/versitygw@v1.8.0',
    args: (address: string) => ['--port', address, '--health', '/health', '--keep-alive', '--quiet', 'posix'],
    health: '/health',
    env: { ROOT_ACCESS_KEY: USER, ROOT_SECRET_KEY: PASSWORD },
  },
};

/** A real S3 server on loopback, with an empty bucket. It points this process's AWS variables at itself. */
export async function startS3(
  home: string,
  name = (process.env.ASSAY_TEST_S3 ?? 'minio') as keyof typeof SERVERS,
): Promise<S3Server> {
  const { from, args, health, env } = SERVERS[name];
  const program = findProgram(name);
  if (!program) throw new Error(`These tests need ${name} on PATH: ${from}.`);

  const port = await getPort({ host: '127.0.0.1' });
  const url = `http://127.0.0.1:${port}`;
  mkdirSync(`${home}/data`, { recursive: true });
  const launch = () =>
    execa(program, [...args(`127.0.0.1:${port}`), `${home}/data`], {
      env: { ...env, HOME: home, PATH: process.env.PATH },
      extendEnv: false,
      reject: false,
    });
  let running: ReturnType<typeof launch> | undefined;

  const server: S3Server = {
    port,
    env: {
      AWS_ENDPOINT_URL: url,
      AWS_ACCESS_KEY_ID: USER,
      AWS_SECRET_ACCESS_KEY: PASSWORD,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_CONFIG_FILE: `${home}/none`,
      AWS_SHARED_CREDENTIALS_FILE: `${home}/none`,
    },
    async start() {
      running = launch();
      const isReady = () =>
        fetch(url + health).then(
          ({ ok }) => ok,
          () => false,
        );

      while (!(await isReady())) {
        if (running.exitCode !== null) throw new Error(`${name} ended: ${(await running).stderr}`);
        await sleep(50);
      }
    },
    async stop() {
      running?.kill('SIGKILL');
      await running;
    },
  };

  await server.start();
  Object.assign(process.env, server.env);
  await (await openBucket(`s3://${BUCKET}`, 0)).client.send(new CreateBucketCommand({ Bucket: BUCKET }));
  return server;
}
