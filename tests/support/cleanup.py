"""Takes out of a cluster what a test put in, and nothing else."""


def delete_all_named(engine, prefix):
    assert prefix.startswith("tagwright-test-")

    def listed(path, **params):
        return engine.optional("GET", f"{path}/{prefix}*", **params) or {}

    def delete(path, names):
        # By full name: Elasticsearch refuses to delete by pattern.
        for name in names:
            engine.optional("DELETE", f"{path}/{name}")

    delete("/_data_stream", [stream["name"] for stream in listed("/_data_stream").get("data_streams", [])])
    delete("", [index["name"] for index in listed("/_resolve/index", expand_wildcards="all").get("indices", [])])
    for kind in ("index_template", "component_template"):
        delete(f"/_{kind}", [template["name"] for template in listed(f"/_{kind}").get(f"{kind}s", [])])
    delete("/_template", listed("/_template"))
    delete("/_ingest/pipeline", listed("/_ingest/pipeline"))
