// The cohort and any control network are linked, so that neither can be deleted or replaced.
MATCH (run:Run {netmark_key: $key})
MATCH (input:Cohort|Network) WHERE input.netmark_key IN $input_keys
WITH run, collect(input) AS inputs WHERE size(inputs) = size($input_keys)
MERGE (run)-[:EVALUATED]->(evaluation:Evaluation {netmark_key: $key + '/' + $id})
SET evaluation += $properties, evaluation.created = toString(datetime())
FOREACH (input IN inputs | MERGE (evaluation)-[:USED]->(input))
RETURN evaluation.created AS created
