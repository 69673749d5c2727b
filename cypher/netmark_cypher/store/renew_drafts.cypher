MATCH (draft:Draft {holder: $lease_id})
SET draft.heartbeat = timestamp()
