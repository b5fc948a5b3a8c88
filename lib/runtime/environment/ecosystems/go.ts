import { script, type Ecosystem } from '../ecosystem.js';
import { DOWNLOADS } from '../install/downloads.js';

/** Prints the packages of the standard library and of downloaded modules. */
const FOREIGN =
  '{{if or .Standard (and .Module .Module.Version (not .Module.Replace))}}{{.ImportPath}}{{end}}';

/** The standard library takes most of an install to compile, so its builds are handed on to the next install. */
const STANDARD_CACHE = `"$HOME/${DOWNLOADS}/go-standard"`;
const FOR_TESTS = 'testing testing/internal/testdeps';

/** Before Go 1.17, `go mod download` gets all that any dependency might use, which can be many times what is needed. */
function downloadFor(manifest: string, packages: string): string {
  const minor = Number(/^go 1\.(\d+)/m.exec(manifest)?.[1] ?? 0);
  const needed = `GOCACHE="$TMPDIR/listing" go list -deps -test ${packages} > /dev/null`;
  return minor < 17 ? `${needed} || go mod download` : 'go mod download';
}

export const go: Ecosystem = {
  language: 'Go',
  registry: {
    files: (env) => ({
      '.config/go/env': [
        env.GOENV,
        `${env.XDG_CONFIG_HOME ?? '~/.config'}/go/env`,
        '~/Library/Application Support/go/env',
      ],
    }),
    variables: /^GO(PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|INSECURE|TOOLCHAIN)$/,
  },

  detect(files) {
    const isWorkspace = files.has('go.work');
    if (!isWorkspace && !files.has('go.mod')) return null;

    const packages = isWorkspace ? `$(go list -m -f '{{.Dir}}/...')` : './...';
    return {
      tools: [{ name: 'go' }],
      install: {
        byHand: 'go mod download',
        readsSource: true,
        script: script(
          !files.has('vendor/modules.txt') &&
            downloadFor(files.text(isWorkspace ? 'go.work' : 'go.mod'), packages),
          // Listing indexes the project's own packages too, so it gets a cache that is not kept.
          `used=$(GOCACHE="$TMPDIR/listing" go list -e -deps -test -f '${FOREIGN}' ${packages} | grep -v ' ' || true)`,
          `standard=$(GOCACHE="$TMPDIR/listing" go list -e -f '{{if .Standard}}{{.ImportPath}}{{end}}' $used ${FOR_TESTS} || true)`,
          `mkdir -p ${STANDARD_CACHE} "$GOCACHE"`,
          `GOCACHE=${STANDARD_CACHE} go build $standard ${FOR_TESTS} || true`,
          `cp -R ${STANDARD_CACHE}/. "$GOCACHE"`,
          `go build $used ${FOR_TESTS} || true`,
        ),
        folders: [],
        offline: { GOPROXY: 'off' },
      },
      test: `go test ${packages}`,
      lockFiles: files.matching(
        '**/go.{mod,sum}',
        'go.work{,.sum}',
        'vendor/modules.txt',
        '!**/{_*,testdata}/**',
      ),
      env: {
        GOPATH: '{store}/go',
        GOMODCACHE: '{store}/go/pkg/mod',
        GOCACHE: '{store}/go-build',
        GOFLAGS: '-modcacherw',
      },
      path: ['{store}/go/bin'],
      image: { name: 'golang:1-bookworm', folders: ['/usr/local/go'], path: ['/usr/local/go/bin'] },
    };
  },
};
