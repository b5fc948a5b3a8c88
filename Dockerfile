# A worker with the tested version of each agent.
# Debian 13 is the first with bubblewrap 0.11, which the sandbox needs for overlays.
FROM node:22.20.0-trixie-slim

RUN apt-get update \
  && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git procps \
  && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/assay
COPY . .
RUN npm ci --no-audit --no-fund \
  && node scripts/run-typescript.js test/real-agents/install.ts \
  && npm prune --omit=dev --ignore-scripts \
  && npm cache clean --force \
  && ln -s /opt/assay/dist/client/main.js /usr/local/bin/assay \
  && install -d -o node -g node /var/lib/assay

ENV PATH=/opt/assay/.cache/agents/node_modules/.bin:$PATH \
  TMPDIR=/var/lib/assay

# An overlay cannot keep its changes on the container's own overlay, so snapshots and sandboxes get a volume.
VOLUME /var/lib/assay
WORKDIR /var/lib/assay
USER node

ENTRYPOINT ["assay"]
CMD ["worker"]
