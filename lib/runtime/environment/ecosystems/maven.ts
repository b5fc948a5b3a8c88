import { posix } from 'node:path';
import { shellWord } from '../../../base/shell.js';
import { script, type Ecosystem } from '../ecosystem.js';
import type { ProjectFiles } from '../project-files.js';
import { JAVA_HOME_OPTION, javaImage } from './java.js';

/** Maven fetches a test runner only when it has tests to run. This finds them all, and runs none. */
const NO_TEST_RUNS = [
  "-Dtest='**/*Test*#noSuchMethod'",
  '-Dsurefire.failIfNoSpecifiedTests=false',
  '-DfailIfNoTests=false',
  '-Dmaven.test.failure.ignore=true',
  '-Dmaven.compiler.failOnError=false',
].join(' ');

/** A project whose only tests are hidden ones needs its runner too. */
function emptyTests(files: ProjectFiles): string[] {
  if (files.matching('**/src/test/**/*Test*').length > 0) return [];

  return files
    .matching('**/pom.xml')
    .filter((path) => /junit|testng/.test(files.text(path)))
    .map((path) => shellWord(posix.join(posix.dirname(path), 'src/test/java')))
    .map((folder) => `mkdir -p -- ${folder} && echo 'class EmptyTest {}' > ${folder}/EmptyTest.java`);
}

export const maven: Ecosystem = {
  language: 'Java',
  registry: {
    files: () => ({
      '.m2/settings.xml': ['~/.m2/settings.xml'],
      '.m2/settings-security.xml': ['~/.m2/settings-security.xml'],
    }),
    variables: /^MVNW_(REPOURL|USERNAME|PASSWORD)$/,
  },

  detect(files) {
    if (!files.has('pom.xml')) return null;

    const hasWrapper = files.has('mvnw') && files.has('.mvn/wrapper/maven-wrapper.properties');
    const mvn = `${hasWrapper ? 'sh mvnw' : 'mvn'} --batch-mode --no-transfer-progress`;

    return {
      tools: [{ name: 'java' }, { name: 'mvn', isOptional: hasWrapper }],
      install: {
        byHand: `${mvn} test-compile`,
        // Nothing is installed in the local repository, so it gets only what is downloaded.
        readsSource: true,
        script: script(
          ...emptyTests(files),
          `${mvn} test ${NO_TEST_RUNS}`,
          // These tie each file to the mirror that it came from, which later commands do not know.
          'find "$MAVEN_USER_HOME" -name _remote.repositories -exec rm {} +',
        ),
        folders: [],
        offline: { MAVEN_ARGS: '--offline' },
      },
      test: `${mvn} --offline test`,
      lockFiles: files.matching('**/pom.xml', '.mvn/**', '!**/src/**'),
      env: {
        MAVEN_OPTS: `${JAVA_HOME_OPTION} -Dmaven.repo.local={store}/maven/repository`,
        MAVEN_USER_HOME: '{store}/maven',
        // Maven's image sets this to a folder, and the wrapper would take it for arguments.
        MAVEN_CONFIG: '',
      },
      image: javaImage(files, (version) => `maven:3-eclipse-temurin-${version}`, '/usr/share/maven'),
    };
  },
};
