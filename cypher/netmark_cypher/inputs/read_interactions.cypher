MATCH (a:Protein)-[edge:INTERACTS]->(b) WHERE a.netmark_key STARTS WITH $key + '/'
RETURN a.position AS a, collect(b.position) AS b, collect(coalesce(edge.score, NaN)) AS score
