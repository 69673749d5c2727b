// DISTINCT lets the planner search breadth first and visit each protein once.
UNWIND $seeds AS position
MATCH (seed:Protein {netmark_key: $key + '/' + position})
CALL (seed) {
  MATCH (seed)-[:INTERACTS*1..$HOPS]-(neighbor)
  WITH DISTINCT neighbor
  RETURN collect(neighbor.position) AS neighbors
}
RETURN position, neighbors
