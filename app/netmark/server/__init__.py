"""The private local Neo4j: provision, start, stop, back up."""
