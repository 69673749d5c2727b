MATCH (term:Term)<-[annotation:ANNOTATED_WITH]-(gene)
WHERE term.netmark_key STARTS WITH $key + '/' AND gene.taxon = $taxon
DELETE annotation
