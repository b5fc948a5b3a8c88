# Temporal on PostgreSQL, its UI, an S3 store and Assay's workers. See docs/many-machines.md.
# This file passes "docker compose config", and has not yet been run.
# Temporal and its UI have no sign-in here, so every account on this machine can use their ports.
name: assay

# There is no default, since whoever can write to the store can run commands on the workers.
x-password: &password ${ASSAY_PASSWORD:-}
x-health: &health { interval: 5s, timeout: 5s, retries: 30 }

services:
  postgres:
    image: postgres:16.13-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *password
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]

  temporal-schema:
    image: temporalio/admin-tools:1.31.2
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *password
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        migrate() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db $$1"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.31.2
    restart: unless-stopped
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/tuning.yaml
    configs:
      - { source: tuning, target: /etc/temporal/tuning.yaml }
    ports: ['127.0.0.1:7233:7233']
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, 127.0.0.1, '7233']

  temporal-namespace:
    image: temporalio/admin-tools:1.31.2
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -uc]
    command:
      - |
        for try in $$(seq 30); do
          temporal operator namespace describe --namespace default && exit 0
          temporal operator namespace create --namespace default --retention 90d
          sleep 2
        done
        exit 1

  temporal-ui:
    image: temporalio/ui:2.52.1
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ['127.0.0.1:8233:8080']
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, 127.0.0.1, '8080']

  s3:
    image: versity/versitygw:v1.8.0
    restart: unless-stopped
    # A folder is a bucket.
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        : "$${ROOT_SECRET_KEY:?Set ASSAY_PASSWORD in .env}"
        mkdir -p /data/assay
        exec versitygw --port :9000 --health /health --keep-alive --quiet posix /data
    environment:
      ROOT_ACCESS_KEY: assay
      ROOT_SECRET_KEY: *password
    volumes: ['objects:/data']
    ports: ['127.0.0.1:9000:9000']
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:9000/health']

  worker:
    build: .
    restart: unless-stopped
    init: true
    command: [worker, --concurrency, '${ASSAY_WORKER_CONCURRENCY:-4}', --metrics, '0.0.0.0:9464']
    depends_on:
      temporal-namespace: { condition: service_completed_successfully }
      s3: { condition: service_healthy }
    # The providers' keys.
    env_file:
      - { path: .env, required: false }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      AWS_ENDPOINT_URL: http://s3:9000
      AWS_ACCESS_KEY_ID: assay
      AWS_SECRET_ACCESS_KEY: *password
    # The sandbox makes user namespaces and mounts its own /proc, which Docker's defaults forbid.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    # A worker that is told to stop finishes its attempts first.
    stop_grace_period: 15m
    healthcheck:
      <<: *health
      test: [CMD, node, -e, "fetch('http://127.0.0.1:9464/metrics')"]

configs:
  # A cell is a chain of short steps, so what matters is how soon the server hands on the next one.
  tuning:
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 10000 }]
      system.enableActivityEagerExecution: [{ value: true }]
      matching.numTaskqueueReadPartitions: [{ value: 1 }]
      matching.numTaskqueueWritePartitions: [{ value: 1 }]

volumes:
  postgres:
  objects:
