import { linkSettings, pinnedVersion, script, type Ecosystem } from '../ecosystem.js';

const cargoHome = (env: NodeJS.ProcessEnv) => env.CARGO_HOME ?? '~/.cargo';

/** Prints the names of the crates that are built from the project's own folders. */
const OWN_CRATES = `cargo tree --workspace --edges all --prefix none | sed -n 's|^\\([^ ]*\\) v\\([^ ]*\\) .*(/.*|\\1@\\2|p' | sort -u`;

export const cargo: Ecosystem = {
  language: 'Rust',
  registry: {
    files: (env) => ({
      '.cargo/config.toml': [`${cargoHome(env)}/config.toml`, `${cargoHome(env)}/config`],
      '.cargo/credentials.toml': [`${cargoHome(env)}/credentials.toml`, `${cargoHome(env)}/credentials`],
    }),
    variables: /^CARGO_(REGISTRIES|REGISTRY|HTTP)_/,
    prelude: linkSettings('.cargo/*.toml', 'CARGO_HOME'),
  },

  detect(files) {
    if (!files.has('Cargo.toml')) return null;

    const isPinned = /^(channel\s*=\s*")?\d/m.test(
      files.text('rust-toolchain.toml') + files.text('rust-toolchain'),
    );
    const version = pinnedVersion(
      files,
      /^rust$/,
      ...(isPinned ? ['rust-toolchain.toml', 'rust-toolchain'] : []),
    );

    return {
      tools: [{ name: 'cargo' }, { name: 'rustc' }],
      install: {
        byHand: 'cargo fetch',
        readsSource: true,
        script: script(
          // Vendored crates are found without the user's mirrors and tokens, which later commands lack.
          'cargo vendor --respect-source-config "$CARGO_HOME/vendor" > "$TMPDIR/config"',
          'rm -rf "$CARGO_HOME"/registry "$CARGO_HOME"/git "$CARGO_HOME"/*.toml',
          `sed 's|^directory = .*|directory = "cargo/vendor"|' "$TMPDIR/config" > "$CARGO_HOME/config.toml"`,
          // The dependencies are compiled for a project with no code, and then even that is cleaned away.
          'echo "#![allow(warnings)] fn main() {}" > "$TMPDIR/empty.rs"',
          `find . -name '*.rs' -type f -exec cp "$TMPDIR/empty.rs" {} ';'`,
          'cargo test --workspace --no-run --offline || true',
          `for crate in $(${OWN_CRATES}); do cargo clean --offline --package "$crate"; done`,
          'rm -rf target/*/incremental',
        ),
        folders: ['target'],
        link: files.has('Cargo.lock') ? undefined : 'cargo generate-lockfile --offline',
        offline: { CARGO_NET_OFFLINE: 'true' },
      },
      test: 'cargo test --workspace',
      lockFiles: files.matching(
        '**/Cargo.toml',
        'Cargo.lock',
        'rust-toolchain{,.toml}',
        '.cargo/config{,.toml}',
      ),
      // The user's settings may name a wrapper such as sccache, which the sandbox lacks.
      env: { CARGO_HOME: '{store}/cargo', RUSTC_WRAPPER: '' },
      image: {
        name: `rust:${version ?? '1'}-bookworm`,
        folders: ['/usr/local/cargo', '/usr/local/rustup'],
        path: ['/usr/local/cargo/bin'],
        env: { RUSTUP_HOME: '/usr/local/rustup' },
      },
    };
  },
};
