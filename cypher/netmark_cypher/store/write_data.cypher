MERGE (data:Data {netmark_key: $key})
SET data.value = $value
