import { linkSettings, script, type Ecosystem } from '../ecosystem.js';
import { JAVA_HOME_OPTION, javaImage } from './java.js';

/** Gradle fetches a library only when a task needs it. This task needs them all, and no test runs. */
const FETCH_ALL = `allprojects { project ->
  project.tasks.withType(Test).configureEach { filter { includeTestsMatching 'no.such.Test'; failOnNoMatchingTests = false } }
  project.tasks.register('assayFetch') {
    doLast {
      project.configurations.findAll { it.canBeResolved }.each { configuration ->
        def isForTests = configuration.name ==~ /(test)?([cC]ompile|[rR]untime)Classpath/
        try { configuration.incoming.artifactView { lenient(!isForTests) }.files.files } catch (error) { if (isForTests) throw error }
      }
    }
  }
}`;

const gradleHome = (env: NodeJS.ProcessEnv) => env.GRADLE_USER_HOME ?? '~/.gradle';

export const gradle: Ecosystem = {
  language: 'Java',
  registry: {
    files: (env) => ({
      '.gradle/gradle.properties': [`${gradleHome(env)}/gradle.properties`],
      '.gradle/init.gradle': [`${gradleHome(env)}/init.gradle`],
    }),
    variables: /^ORG_GRADLE_PROJECT_/,
    prelude: linkSettings('.gradle/*.*', 'GRADLE_USER_HOME'),
  },

  detect(files) {
    if (files.matching('{build,settings}.gradle{,.kts}').length === 0) return null;

    const hasWrapper = files.has('gradlew') && files.has('gradle/wrapper/gradle-wrapper.jar');
    const command = `${hasWrapper ? 'sh gradlew' : 'gradle'} --no-daemon --console=plain`;

    const fetch = `${command} --no-build-cache --no-configuration-cache --no-parallel --init-script "$TMPDIR/fetch.gradle"`;
    const buildFiles = files.matching('**/*.gradle{,.kts}');
    // Kotlin's compiler, and before Gradle 9 JUnit's launcher, are in no configuration until they run.
    const fetchesLate = buildFiles.some((path) => /useJUnit(Platform|Jupiter)|kotlin/.test(files.text(path)));

    return {
      tools: [{ name: 'java' }, { name: 'gradle', isOptional: hasWrapper }],
      install: {
        byHand: `${command} testClasses`,
        readsSource: true,
        script: script(
          `cat > "$TMPDIR/fetch.gradle" <<'END'\n${FETCH_ALL}\nEND`,
          `${fetch} assayFetch`,
          fetchesLate && `${fetch} --continue test || true`,
          // Only downloads are kept. Gradle's other caches hold the project's build logic.
          'cd "$GRADLE_USER_HOME"',
          'find . -mindepth 1 -maxdepth 1 ! -name caches ! -name wrapper ! -name jdks -exec rm -rf {} +',
          'find caches -mindepth 1 -maxdepth 1 ! -name "modules-*" -exec rm -rf {} +',
          'mkdir init.d && echo "startParameter.offline = !System.getenv(\'GRADLE_OFFLINE\').isEmpty()" > init.d/offline.gradle',
        ),
        folders: [],
        offline: { GRADLE_OFFLINE: 'true' },
      },
      test: `${command} --offline test`,
      lockFiles: [...buildFiles, ...files.matching('**/gradle.{properties,lockfile}', 'gradle/**')],
      env: { GRADLE_USER_HOME: '{store}/gradle', GRADLE_OPTS: JAVA_HOME_OPTION, GRADLE_OFFLINE: '' },
      image: javaImage(files, (version) => `gradle:jdk${version}`, '/opt/gradle'),
    };
  },
};
