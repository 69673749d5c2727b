MERGE (collection:Collection {netmark_key: $key})
ON CREATE SET collection.name = $name, collection.created = toString(datetime())
SET collection += $properties
