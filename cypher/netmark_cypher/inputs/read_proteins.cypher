MATCH (protein:Protein) WHERE protein.netmark_key STARTS WITH $key + '/'
WITH protein ORDER BY protein.position
RETURN collect(protein.id) AS id, collect(protein.symbol) AS symbol
