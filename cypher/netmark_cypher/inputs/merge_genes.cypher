UNWIND range(0, size($ids) - 1) AS i
MERGE (gene:Gene {netmark_key: $prefix + $ids[i]})
ON CREATE SET gene.id = $ids[i], gene.symbol = $symbols[i], gene.taxon = $taxon,
              gene.unlisted = true
