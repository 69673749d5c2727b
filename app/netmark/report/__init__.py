"""A stored run in other forms: an HTML page, tables, networks and Neo4j Browser."""
