UNWIND $terms AS row
MERGE (term:Term {netmark_key: $key + '/' + row.id})
ON CREATE SET term += row, term.source = $name
ON MATCH SET term += CASE WHEN $overwrite THEN row ELSE {} END
