MATCH (data:Data {netmark_key: $key})
RETURN data.value AS value
