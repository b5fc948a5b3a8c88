/** Maven and Gradle, which write a report for each class. */
import { posix } from 'node:path';
import { shellWord } from '../../../base/shell.js';
import { inFolder, XML_REPORT, type Runner, type Selection } from './runner.js';

const MAVEN_FLAGS = [
  '--batch-mode --quiet -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false',
  ...['jacoco', 'checkstyle', 'animal.sniffer', 'enforcer', 'spotless.check'].map(
    (plugin) => `-D${plugin}.skip`,
  ),
].join(' ');
const REPORTS = "find . -name 'TEST-*.xml' '(' -path '*/surefire-reports/*' -o -path '*/test-results/*' ')'";

function classesOf({ files }: Selection): string[] {
  return files.map((path) =>
    path
      .replace(/^.*?\b(java|kotlin)\//, '')
      .replace(/\.\w+$/, '')
      .replaceAll('/', '.'),
  );
}

function maven(selection: Selection): string {
  const { tree, folder } = selection;
  const hasWrapper = tree.files.has('mvnw') && tree.files.has('.mvn/wrapper/maven-wrapper.properties');
  const modules = folder === '.' ? '' : ` --projects ${shellWord(folder)} --also-make`;
  const tests = shellWord(`-Dtest=${classesOf(selection).join()}`);

  // A build is too short to gain from the JVM's optimising compiler, so that is turned off.
  const options = 'MAVEN_OPTS="$MAVEN_OPTS -XX:TieredStopAtLevel=1"';
  return `${options} ${hasWrapper ? 'sh mvnw' : 'mvn'} ${MAVEN_FLAGS}${modules} ${tests} test`;
}

function gradle(selection: Selection): string {
  const { tree, folder } = selection;
  const hasWrapper = tree.files.has('gradlew') && tree.files.has('gradle/wrapper/gradle-wrapper.jar');
  const tests = classesOf(selection).map((name) => `--tests ${shellWord(name)}`);
  return `${hasWrapper ? 'sh gradlew' : 'gradle'} --no-daemon --console=plain --project-dir ${shellWord(folder)} test ${tests.join(' ')}`;
}

export const jvm: Runner = {
  manifests: ['pom.xml', 'build.gradle', 'build.gradle.kts'],

  checks(selection) {
    const isMaven = selection.tree.files.has(posix.join(selection.folder, 'pom.xml'));
    const command = isMaven ? maven(selection) : gradle(selection);
    return [
      inFolder('.', `${REPORTS} -delete; ${command}; ${REPORTS} -exec cat {} + > ${XML_REPORT}`, XML_REPORT),
    ];
  },
};
