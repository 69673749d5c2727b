UNWIND range(0, size($children) - 1) AS i
MATCH (child:Term {netmark_key: $key + '/' + $children[i]})
MATCH (parent:Term {netmark_key: $key + '/' + $parents[i]})
CREATE (child)-[:$($relation)]->(parent)
