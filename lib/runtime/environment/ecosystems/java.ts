/** What Maven and Gradle have in common. */
import { pinnedVersion, type ToolchainImage } from '../ecosystem.js';
import type { ProjectFiles } from '../project-files.js';

/** Java takes the home from the account, and not from `HOME`. */
export const JAVA_HOME_OPTION = '-Duser.home={home}';

/** `name` gives the image for a version of Java. `home` is the build tool's folder in it. */
export function javaImage(
  files: ProjectFiles,
  name: (version: number) => string,
  home: string,
): ToolchainImage {
  const pinned = pinnedVersion(files, /^java$/, '.java-version')?.replace(/^1\./, '');

  return {
    name: name(Number.parseInt(pinned ?? '21', 10)),
    folders: ['/opt/java', home],
    path: ['/opt/java/openjdk/bin', `${home}/bin`],
    env: { JAVA_HOME: '/opt/java/openjdk' },
  };
}
