MATCH (n:Draft {netmark_key: $key, holder: $key})
SET n:$($kind), n += $properties, n.created = toString(datetime())
REMOVE n:Draft, n.holder, n.heartbeat, n.kind, n.wanted
WITH n
CALL (n) {
  MATCH (protein:Protein) WHERE protein.netmark_key STARTS WITH $key + '/'
  SET protein.network = n.name
}
RETURN n.name AS name
