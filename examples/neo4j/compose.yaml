# Untried: Assay's tests have no Docker engine. with-neo4j.sh runs this as one project for each corpus.
services:
  neo4j:
    image: neo4j:5.26-community
    environment:
      NEO4J_AUTH: neo4j/${BENCH_NEO4J_PASSWORD:?Set BENCH_NEO4J_PASSWORD}
    ports:
      - '127.0.0.1::7687'
    volumes:
      - data:/data
    healthcheck:
      test: ['CMD-SHELL', 'wget --quiet --spider http://localhost:7474']
      interval: 2s
      retries: 50

volumes:
  data:
