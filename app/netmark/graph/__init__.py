"""The only code that talks to Neo4j. It returns immutable records that hold no connection."""
