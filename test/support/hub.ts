import { sha256 } from '../../lib/base/hash.js';
import { startHttpServer } from './http-server.js';

export const HUB_REVISION = 'c0ffee'.padEnd(40, '0');

interface HubState {
  /** Null until the repository is made. */
  isPrivate: boolean | null;
  isDown: boolean;
  /** By path. */
  files: Map<string, Buffer>;
}

interface Body {
  visibility?: string;
  files?: { path: string }[];
  objects?: { oid: string }[];
}

/** The part of Hugging Face's API that an upload through Git LFS uses, for the dataset `team/traces`. */
export async function startHub(isPrivate: boolean | null = null) {
  const state: HubState = { isPrivate, isDown: false, files: new Map() };
  const blobs = new Map<string, Buffer>();

  function commit(body: Buffer): object {
    const { value } = JSON.parse(body.toString().split('\n').at(-1) ?? '') as {
      value: Record<string, string>;
    };
    state.files.set(value.path ?? '', blobs.get(value.oid ?? '') ?? Buffer.alloc(0));
    return { commitOid: HUB_REVISION };
  }

  const { url, requests } = await startHttpServer(({ path, body, headers }, response) => {
    const reply = (value: object, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    const asked = () => JSON.parse(body.toString()) as Body;

    if (state.isDown) return reply({ error: 'The hub is down' }, 503);
    if (path === '/blob') return reply(blobs.set(sha256(body), body));
    if (headers.authorization !== 'Bearer hf_planted') return reply({ error: 'Bad token' }, 401);

    if (path === '/api/repos/create') {
      state.isPrivate = asked().visibility === 'private';
      return reply({ url: 'team/traces' });
    }
    if (state.isPrivate === null || !path.includes('/team/traces')) return reply({ error: 'Not found' }, 404);

    if (path.includes('/revision/')) return reply({ private: state.isPrivate });
    if (path.includes('/commit/')) return reply(commit(body));
    if (path.includes('/preupload/')) {
      return reply({ files: asked().files?.map((file) => ({ ...file, uploadMode: 'lfs' })) });
    }
    if (path.endsWith('/lfs/objects/batch')) {
      const actions = { upload: { href: `http://${headers.host ?? ''}/blob` } };
      return reply({
        transfer: 'basic',
        objects: asked().objects?.map((object) => ({ ...object, actions })),
      });
    }
    return response.end(state.files.get(path.split(`/${HUB_REVISION}/`)[1] ?? ''));
  });

  return {
    state,
    requests,
    env: { HF_ENDPOINT: url, HF_TOKEN: 'hf_planted', BENCH_TRACE_REPO: 'team/traces' },
  };
}
