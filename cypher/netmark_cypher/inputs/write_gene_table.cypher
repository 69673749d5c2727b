MATCH (store:Netmark {netmark_key: 'store'})
SET store.format = coalesce(store.format, $format), store.taxon = $taxon,
    store.gene_tables = coalesce(store.gene_tables, 0) + 1
WITH store
UNWIND range(0, size($ids) - 1) AS i
MERGE (gene:Gene {netmark_key: $prefix + $ids[i]})
SET gene.id = $ids[i], gene.symbol = $symbols[i], gene.name = $names[i], gene.taxon = $taxon,
    gene.unlisted = null
