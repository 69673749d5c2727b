MATCH (run:Run {netmark_key: $key})
MATCH (run)-[:FOUND*0..1]->()-[old:ENRICHED_IN|USED]->(:Term|Collection)
DELETE old
