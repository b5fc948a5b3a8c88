import { existsSync } from 'node:fs';
import { mkdir, open, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sha256OfFiles } from '../../../base/hash.js';
import { causeOf, InputError } from '../../../base/input-error.js';
import { createDispatcher } from '../../../base/network.js';
import { displayPath } from '../../../base/text-file.js';
import type { OnNote } from '../../source.js';
import type { Address } from './hub.js';

const TRIES = 3;
const FIRST_WAIT_MS = 250;
const SILENCE_MS = 60_000;
const PROGRESS_EVERY_MS = 2000;

export interface Download extends Address {
  file: string;
  /** Null only for a file that is checked some other way. */
  sha256: string | null;
}

/** An HTTP error that a retry will not fix. */
class Refused extends Error {}

const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);

/** Downloads into `partial`, resuming after the bytes that it already holds if the server allows. */
async function fetchRest({ url, headers, file }: Download, partial: string, progress: OnNote) {
  const { fetch } = await import('undici');
  const dispatcher = await createDispatcher(process.env, SILENCE_MS);
  const held = (await stat(partial).catch(() => null))?.size ?? 0;
  const range = held > 0 ? { range: `bytes=${held}-` } : undefined;

  try {
    // A range counts encoded bytes, so only an unencoded body can be resumed.
    const response = await fetch(url, {
      dispatcher,
      headers: { ...headers, ...range, 'accept-encoding': 'identity' },
    });
    if (response.status === 416 && held > 0) return;
    if (!response.ok || !response.body) {
      const isTransient = response.status === 429 || response.status >= 500;
      throw new (isTransient ? Error : Refused)(`the server answered ${response.status}`);
    }

    const isResumed = response.status === 206;
    let bytes = isResumed ? held : 0;
    const length = response.headers.get('content-length');
    const total = length === null ? '' : ` of ${megabytes(bytes + Number(length))}`;
    const output = await open(partial, isResumed ? 'a' : 'w');
    let shownAt = -Infinity;

    try {
      for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
        await output.appendFile(chunk);
        bytes += chunk.length;
        if (performance.now() - shownAt < PROGRESS_EVERY_MS) continue;
        shownAt = performance.now();
        progress(`Downloading ${basename(file)}: ${megabytes(bytes)}${total} MB`);
      }
    } finally {
      await output.close();
    }
  } finally {
    await dispatcher.destroy();
  }
}

async function fetchWhole(request: Download, partial: string, progress: OnNote): Promise<void> {
  for (let tried = 1; ; tried++) {
    try {
      await fetchRest(request, partial, progress);
      return;
    } catch (error) {
      if (tried < TRIES && !(error instanceof Refused)) {
        await sleep(FIRST_WAIT_MS * 2 ** (tried - 1));
        continue;
      }

      const reason = causeOf(error instanceof Error ? (error.cause ?? error) : error);
      const what = existsSync(partial) ? 'was cut off' : 'failed';
      throw new InputError(
        `the download from ${request.url} ${what}: ${reason}. Run again to go on from there, or give --data a local copy.`,
        { file: displayPath(request.file) },
      );
    }
  }
}

/** Makes sure that `file` is on disk with the right hash. An interrupted download goes on from its last byte. */
export async function download(request: Download, progress: OnNote): Promise<void> {
  const { file, sha256, url } = request;
  const isInPlace = async () =>
    existsSync(file) && (sha256 === null || (await sha256OfFiles([file])) === sha256);
  if (await isInPlace()) return;

  await mkdir(dirname(file), { recursive: true });
  const { withLock } = await import('../../../base/lock.js');

  await withLock(file, async () => {
    if (await isInPlace()) return;

    const partial = `${file}.partial`;
    await fetchWhole(request, partial, progress);

    const found = await sha256OfFiles([partial]);
    if (sha256 === null || found === sha256) {
      await rename(partial, file);
      return;
    }

    await rm(partial);
    throw new InputError(
      `the download from ${url} has the SHA-256 ${found}, not the pinned ${sha256}, and was discarded. Try again, or give --data a local copy.`,
      { file: displayPath(file) },
    );
  });
}
