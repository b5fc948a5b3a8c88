/** Assay's `neo4j.mjs` sets `NEO4J_URI`. Without it the graph is in Kuzu, which needs no server. */
export const { openGraph, SCHEMA } = await import(process.env.NEO4J_URI ? './neo4j.js' : './kuzu.js');
