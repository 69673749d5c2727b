// Both times are the server's, so the clocks of the clients do not matter.
MATCH (draft:Draft) WHERE draft.netmark_key IS NOT NULL
RETURN draft.netmark_key AS key, draft.kind AS kind, draft.wanted AS requested_name,
       draft.holder AS lease_id, (timestamp() - draft.heartbeat) / 1000.0 AS heartbeat_age_seconds
