"""The names of machines that a snapshot holds."""

from tfdoctor.snapshot import Snapshot


def machine_names(snapshot: Snapshot) -> tuple[str, ...]:
    """Slurm may call a node by another name than its own. A PBS job's id ends in its server's."""
    server = (snapshot.variable("PBS_JOBID") or "").partition(".")[2]
    names = (snapshot.host and snapshot.host.name, snapshot.variable("SLURMD_NODENAME"), server)
    return tuple(name for name in names if name)
