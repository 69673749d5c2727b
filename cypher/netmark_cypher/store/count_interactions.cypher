MATCH (protein:Protein) WHERE protein.netmark_key STARTS WITH $key + '/'
WITH protein ORDER BY protein.position
RETURN collect([protein.netmark_key, COUNT { (protein)-[:INTERACTS]->() }]) AS counts
