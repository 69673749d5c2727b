MATCH (run:Run {netmark_key: $key})
SET run.effect_name = $effect_name
