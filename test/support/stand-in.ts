import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentConfig } from '../../lib/domain/config.js';
import { scratchFolder, type Files } from './scratch.js';

/** An agent of this kind whose program is a shell script, which finds `files` in the folder `$HERE`. */
export function standIn(kind: string, script: string, files: Files = {}): AgentConfig {
  const lines = [
    '#!/bin/sh',
    'case "$1" in --version|debug) echo 0.0.1; exit;; esac',
    'HERE=$(dirname "$0")',
    script,
  ];
  const folder = scratchFolder({ ...files, [kind]: lines.join('\n') });
  chmodSync(join(folder, kind), 0o755);
  return { kind, command: [join(folder, kind)], mounts: [folder] };
}
