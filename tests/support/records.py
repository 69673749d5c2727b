"""The contents of a store as a whole."""

# In an order in which they can be deleted.
RECORD_KINDS = ("runs", "collections", "cohorts", "scores", "networks")


def count_graph_elements(store):
    return store.query("RETURN COUNT { () } AS nodes, COUNT { ()-->() } AS relationships")


def list_record_names(store):
    contents = store.contents()
    return [record["name"] for kind in RECORD_KINDS for record in contents[kind]]


def delete_records(store, kept_names=()):
    for name in list_record_names(store):
        if name not in kept_names:
            store.delete(name)
