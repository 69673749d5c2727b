"""Files and downloads as typed tables, independent of Neo4j and of the search methods."""
