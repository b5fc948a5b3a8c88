import { InputError } from '../../../base/input-error.js';
import { lastLines } from '../../../base/last-lines.js';
import type { LaidSetup, Sandbox } from '../../../domain/sandbox.js';
import { CONFINED_ROOT } from '../layout.js';
import { listFolder } from '../subject-files.js';

const GIVEN = `${CONFINED_ROOT}/setup/given`;
const COVERED = `${CONFINED_ROOT}/setup/covered`;

/** Each of these runs for one `$path`. Laying prints the path if it covers a file. */
const LAY = `
  mkdir -p "$(dirname "$path")" "$(dirname "${COVERED}/$path")"
  if [ -e "$path" ] || [ -L "$path" ]; then mv "$path" "${COVERED}/$path"; echo "$path"; fi
  cp -P "${GIVEN}/$path" "$path"`;
const WITHDRAW = `
  [ -L "$path" ] || cmp -s "${GIVEN}/$path" "$path" || continue
  rm "$path"
  if [ -e "${COVERED}/$path" ] || [ -L "${COVERED}/$path" ]; then mv "${COVERED}/$path" "$path"; fi
  rmdir -p "$(dirname "$path")" 2> /dev/null || true`;

/** Puts a snapshot's files into a workplace's folder, so that they can be taken out again. */
export async function laySetup(
  { run, put }: Pick<Sandbox, 'run' | 'put'>,
  snapshot: string,
): Promise<LaidSetup> {
  const paths = (await listFolder(snapshot)).map(({ path }) => `./${path}`);

  async function forEachFile(body: string): Promise<string> {
    const { exitCode, stdout, stderr } = await run({
      argv: ['sh', '-ec', `for path; do ${body}; done`, 'sh', ...paths],
      user: 'root',
    });
    if (exitCode === 0) return stdout;
    throw new InputError(`The set-up's files could not be moved in the container.\n${lastLines(stderr, 3)}`);
  }

  await put(GIVEN, snapshot, 'root');
  const covered = (await forEachFile(LAY)).split('\n').filter(Boolean);

  return {
    covered: covered.map((path) => path.slice('./'.length)),
    async withdraw() {
      await forEachFile(WITHDRAW);
    },
    async layAgain() {
      await forEachFile(LAY);
    },
  };
}
