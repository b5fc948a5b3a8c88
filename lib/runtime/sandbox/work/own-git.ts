/** Shell that notes a container's working folder, and later takes the patch since. */
import { CONFINED_ROOT } from '../layout.js';

/** A repository of Assay's own, so that the agent may commit, stash or remove the image's. */
const FOLDER = `${CONFINED_ROOT}/work.git`;
const OWN_GIT = `export GIT_DIR=${FOLDER} GIT_WORK_TREE="$PWD" GIT_CONFIG_NOSYSTEM=1 HOME=${FOLDER}`;

export const PATCH_FILE = `${FOLDER}/patch`;

/** Files that the image's repository tracks count even where a rule ignores them. */
export const NOTE_FILES = [
  `mkdir -p ${FOLDER}`,
  `{ git ls-files -z > ${FOLDER}/tracked || true; }`,
  OWN_GIT,
  'git init --quiet',
  `git update-index --add --remove -z --stdin < ${FOLDER}/tracked`,
  'git add --all',
  `git write-tree > ${FOLDER}/start`,
].join(' && ');

const START = `"$(cat ${FOLDER}/start)"`;

export const TAKE_PATCH = `${OWN_GIT} && git add --all && git diff --cached --binary --no-renames ${START} > ${PATCH_FILE}`;

/** After `TAKE_PATCH`, in the same shell. */
export const UNDO_WORK = `git read-tree --reset -u ${START}`;
