// Writers are serialized by a lock on this node, so they cannot deadlock or race for a name.
// It also keeps the id of each writer's last transaction, by which a retry detects a lost commit.
MERGE (store:Netmark {netmark_key: 'store'})
SET store.commits = [id IN coalesce(store.commits, []) WHERE id <> $previous_id][-999..] + $id
RETURN size([id IN store.commits WHERE id = $id]) > 1 AS is_committed
