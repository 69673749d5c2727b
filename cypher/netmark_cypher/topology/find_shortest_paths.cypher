// shortestPath would choose among equally short paths by the order in which edges were stored.
UNWIND $pairs AS pair
MATCH (a:Protein {netmark_key: $key + '/' + pair[0]})
MATCH (b:Protein {netmark_key: $key + '/' + pair[1]})
MATCH path = allShortestPaths((a)-[:INTERACTS*]-(b))
RETURN pair, min([protein IN nodes(path)[1..-1] | protein.position]) AS between
