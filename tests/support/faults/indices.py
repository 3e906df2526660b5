"""What operators and lifecycle policies do to an index while we follow it."""

from support.faults.application import IDS, MAPPINGS, SETTINGS


def _any_index(trial):
    return trial.rng.choice(sorted(trial.application.documents))


def rollover(trial):
    """As under a retention policy, the oldest index goes once there are more than three."""
    application, index = trial.application, trial.new_name()
    trial.engine.request("POST", f"/{trial.target}/_rollover/{index}", {"settings": SETTINGS, "mappings": MAPPINGS})
    trial.write_index = index
    application.adopt(index)
    application.edit(IDS, index)
    if len(application.documents) > 3:
        oldest = min(application.documents)
        application.forget(oldest)
        trial.engine.request("DELETE", f"/{oldest}")


def shrink(trial):
    """The write index is rolled over and shrunk, with edits still untagged. Its documents then share numbers."""
    application, engine, index = trial.application, trial.engine, trial.write_index
    rollover(trial)
    application.edit(IDS // 2, index)
    documents, shrunk = application.forget(index), f"{index}-shrunk"
    engine.request("PUT", f"/{index}/_block/write")
    trial.cluster.wait_until_green()
    trial.pause(0.5, 1)
    settings = {"index.number_of_shards": 1, "index.blocks.write": None}
    engine.request("POST", f"/{index}/_shrink/{shrunk}", {"settings": settings})
    trial.cluster.wait_until_green()
    swap = [{"add": {"index": shrunk, "alias": trial.target}}, {"remove_index": {"index": index}}]
    engine.request("POST", "/_aliases", {"actions": swap})
    application.adopt(shrunk, documents)


def closed_and_opened(trial):
    index = _any_index(trial)
    with trial.application.leaving_alone(index):
        trial.application.edit(IDS // 2, index)
        trial.engine.request("POST", f"/{index}/_close")
        trial.pause(1, 3)
        trial.engine.request("POST", f"/{index}/_open")
        trial.cluster.wait_until_green()


def restored(trial):
    """Back to a snapshot that has untagged edits, after we have moved on. Its sequence numbers are then used again."""
    application, engine, index = trial.application, trial.engine, _any_index(trial)
    engine.request("PUT", "/_snapshot/faults", {"type": "fs", "settings": {"location": trial.cluster.snapshots}})
    snapshot = f"/_snapshot/faults/{trial.new_name()}"
    trial.cluster.wait_until_green()
    with application.leaving_alone(index):
        application.edit(IDS // 2, index)
        engine.request("PUT", snapshot, {"indices": index, "include_global_state": False}, wait_for_completion=True)
        documents = dict(application.documents[index])
    application.edit(IDS, index)
    trial.pause(1, 2)
    application.forget(index)
    engine.request(*trial.rng.choice([("POST", f"/{index}/_close"), ("DELETE", f"/{index}")]))
    engine.request("POST", f"{snapshot}/_restore", wait_for_completion=True)
    trial.cluster.wait_until_green()
    application.adopt(index, documents)
    engine.request("DELETE", snapshot)


def deleted_and_recreated(trial):
    """The same name and the same ids, with other texts. Creating it fails if one of our writes has done so."""
    index = _any_index(trial)
    trial.application.forget(index)
    trial.engine.request("DELETE", f"/{index}")
    trial.pause(0, 1.5)
    trial.create(index)


FAULTS = (rollover, shrink, closed_and_opened, restored, deleted_and_recreated)
