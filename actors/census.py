"""The actors of this host, as Ray's own records have them."""

import sys

from tablestage.proto.dev import Actor


def census() -> list[Actor]:
    """Empty in a process that is no part of a Ray. Asking must never start one, which would call outside addresses."""
    if "ray" not in sys.modules:
        return []
    import ray
    from ray._private.state import actors  # The public state API needs the dashboard, which we don't run.

    if not ray.is_initialized():
        return []
    found = (
        Actor(
            name=each["Name"],
            kind=each["ActorClassName"].removesuffix("Actor"),
            alive=each["State"] == "ALIVE",
            state=each["State"],
            restarts=each["NumRestarts"],
            pid=each["Pid"] if each["State"] == "ALIVE" else None,
        )
        for each in actors(job_id=ray.JobID.from_hex(ray.get_runtime_context().get_job_id())).values()
    )
    return sorted(found, key=lambda actor: (actor.kind, len(actor.name), actor.name))
