"""Which Python and which machine a snapshot is about."""

from tfdoctor.core.model import Subject
from tfdoctor.core.snapshot import Snapshot


def subject_of(snapshot: Snapshot) -> Subject:
    """Slurm may call a node by another name than its own. A PBS job's id ends in its server's."""
    server = (snapshot.variable("PBS_JOBID") or "").partition(".")[2]
    host = snapshot.host.name if snapshot.host else None
    names = filter(None, (host, snapshot.variable("SLURMD_NODENAME"), server))
    return Subject(tuple(names), host, snapshot.python.executable if snapshot.python else None)
