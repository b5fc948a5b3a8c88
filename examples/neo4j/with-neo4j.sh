#!/bin/sh
# Untried: Assay's tests have no Docker engine.
# Usage: with-neo4j.sh build COMMAND... | start COMMAND... | stop
set -eu

action=$1
shift
# The index holds only the name of the Compose project, whose volume holds the graph.
name_file=$ASSAY_INDEX_DIR/project

compose() {
  docker compose --file "$(dirname "$0")/compose.yaml" --project-name "$(cat "$name_file")" "$@"
}

up() {
  compose up --detach --wait
  NEO4J_URI=bolt://$(compose port neo4j 7687)
  export NEO4J_URI
}

case $action in
  build)
    # A new name means a new volume, so nothing is ever added to the remains of a killed ingest.
    echo "assay-$(od -An -N6 -tx1 /dev/urandom | tr -d ' ')" >"$name_file"
    trap 'compose down --volumes' EXIT
    up
    "$@"
    trap - EXIT
    compose down
    ;;
  start)
    up
    exec "$@"
    ;;
  stop)
    compose down
    ;;
  *)
    echo "with-neo4j.sh: unknown action \"$action\". The actions are build, start and stop." >&2
    exit 1
    ;;
esac
