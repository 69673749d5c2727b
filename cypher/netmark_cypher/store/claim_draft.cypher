MATCH (draft:Draft {netmark_key: $key, holder: $previous_lease_id})
SET draft.holder = $lease_id, draft.heartbeat = timestamp()
REMOVE draft:Run, draft.wanted
FOREACH (used IN [(draft)-[r:USED]->() | r] | DELETE used)
RETURN draft.netmark_key AS key
