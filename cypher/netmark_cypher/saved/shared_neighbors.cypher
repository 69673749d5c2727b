// shared_neighbors: Which partners do $gene and $other share in $network?
MATCH (gene:Protein {network: $network})
WHERE gene.netmark_key IS NOT NULL AND $gene IN [gene.symbol, gene.id]
MATCH (gene)-[:INTERACTS]-(shared:Protein)-[:INTERACTS]-(other:Protein)
WHERE $other IN [other.symbol, other.id]
  AND shared.netmark_key IS NOT NULL AND other.netmark_key IS NOT NULL
RETURN shared.symbol AS gene, shared.degree AS degree
ORDER BY degree, gene
