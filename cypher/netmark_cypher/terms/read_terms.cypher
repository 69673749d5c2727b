MATCH (term:Term) WHERE term.netmark_key STARTS WITH $key + '/'
RETURN term.id AS id, term.name AS name, term.namespace AS namespace,
       [(term)-[:IS_A|PART_OF]->(parent) | parent.id] AS parents,
       [(term)<-[:ANNOTATED_WITH]-(gene) WHERE gene.taxon = $taxon | gene.id] AS genes
ORDER BY id
