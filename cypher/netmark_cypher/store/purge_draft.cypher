MATCH (draft:Draft {netmark_key: $key})
DETACH DELETE draft
