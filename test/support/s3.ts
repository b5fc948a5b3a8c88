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

/** A real MinIO on loopback, with an empty bucket. It points this process's AWS variables at itself. */
export async function startS3(home: string): Promise<S3Server> {
  const minio = findProgram('minio');
  if (!minio) throw new Error('These tests need minio on PATH: the package minio-server on conda-forge.');

  const port = await getPort({ host: '127.0.0.1' });
  const url = `http://127.0.0.1:${port}`;
  const quiet = { MINIO_UPDATE: 'off', MINIO_CALLHOME_ENABLE: 'off', MINIO_BROWSER: 'off' };
  const launch = () =>
    execa(minio, ['server', '--quiet', '--address', `127.0.0.1:${port}`, `${home}/data`], {
      env: {
        ...quiet,
        HOME: home,
        PATH: process.env.PATH,
        MINIO_ROOT_USER: USER,
        MINIO_ROOT_PASSWORD: PASSWORD,
      },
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
        fetch(`${url}/minio/health/cluster`).then(
          ({ ok }) => ok,
          () => false,
        );

      while (!(await isReady())) {
        if (running.exitCode !== null) throw new Error(`minio ended: ${(await running).stderr}`);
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
