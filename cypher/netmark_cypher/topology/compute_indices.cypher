// Compute $indices between each seed and every protein within two hops, on open neighborhoods.
// Seeds share many partners, so each partner's neighbors are read once and counted from a list.
UNWIND $seeds AS position
MATCH (seed:Protein {netmark_key: $key + '/' + position})-[:INTERACTS]-(partner)
WITH partner, collect(seed) AS seeds
WITH partner, seeds, [(partner)-[:INTERACTS]-(neighbor) | neighbor] AS second_neighbors
UNWIND seeds AS seed
WITH seed, collect(partner) AS partners, collect(second_neighbors) AS lists
CALL (seed, partners, lists) {
  UNWIND [[partners, 0]] + [second_neighbors IN lists | [second_neighbors, 1]] AS counted
  WITH counted[0] AS proteins, counted[1] AS common
  UNWIND proteins AS neighbor
  WITH neighbor, sum(common) AS shared WHERE neighbor <> seed
  WITH neighbor, shared, toFloat(size(partners)) AS seed_degree
  UNWIND $indices AS index
  RETURN index, collect(neighbor.position) AS neighbors, collect(CASE index
    WHEN 'tversky' THEN shared / seed_degree
    WHEN 'jaccard' THEN shared / (seed_degree + neighbor.degree - shared)
    WHEN 'kulczynski' THEN (shared / seed_degree + toFloat(shared) / neighbor.degree) / 2
    WHEN 'shared' THEN shared
  END) AS values
}
RETURN seed.position AS position, index, neighbors, values
