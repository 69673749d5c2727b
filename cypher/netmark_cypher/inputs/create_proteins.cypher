UNWIND range(0, size($ids) - 1) AS i
MATCH (gene:Gene {netmark_key: $prefix + $ids[i]})
CREATE (gene)-[:ENCODES]->(:Protein {
  netmark_key: $key + '/' + i, position: i, id: $ids[i], symbol: $symbols[i], degree: $degrees[i]
})
