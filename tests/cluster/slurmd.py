"""A real Slurm in namespaces of its own: its daemons listen on every address, and end with it."""

import os
import shlex
import subprocess
from contextlib import contextmanager

from tests.support.clusters import prefix_of
from tests.support.processes import wait_until

PROGRAMS = ("munged", "slurmctld", "slurmd", "srun", "ip", "unshare", "nsenter")


class Slurm:
    def __init__(self, folder, pid):
        self.folder = folder
        settings = f"SLURM_CONF={folder}/slurm.conf"
        self.prefix = ["nsenter", "-t", str(pid), "-n", "-u", "env", settings]

    def run(self, *command):
        done = subprocess.run([*self.prefix, *command], capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def state(self, node, column="%T"):
        """Asked about one node alone, sinfo can show a mixed one as allocated."""
        lines = self.run("sinfo", "-h", "-N", "-p", "main", "-o", f"%N|{column}").splitlines()
        return dict(line.split("|", 1) for line in lines)[node]

    def jobs(self):
        return self.run("squeue", "-h", "-o", "%j").split()


@contextmanager
def slurm_cluster(folder, hosts, health_check=None):
    """`hosts` gives each node's name and its simulated host, or None for a node that is dead."""
    _configure(folder, list(hosts), health_check)
    alive = {name: host for name, host in hosts.items() if host}
    daemons = "\n".join(
        shlex.join([*prefix_of(host), "slurmd", "-N", name]) for name, host in alive.items()
    )
    script = f"""
        ip link set lo up; ip addr add 127.0.0.2/8 dev lo; hostname localhost
        munged --force --key-file=$PWD/munge.key --socket=$PWD/munge.sock \
            --pid-file=$PWD/munged.pid --log-file=$PWD/munged.log --seed-file=$PWD/munge.seed
        export SLURM_CONF=$PWD/slurm.conf
        slurmctld
        {daemons}
        touch started
        while :; do sleep 1000; done
    """
    namespaces = ["unshare", "-n", "-u", "-p", "--mount-proc", "--kill-child"]
    with (folder / "start.log").open("w") as log:
        cluster = subprocess.Popen(
            [*namespaces, "bash", "-ec", script], cwd=folder, stdout=log, stderr=log
        )
    try:
        wait_until(lambda: (folder / "started").exists() or cluster.poll() is not None)
        assert cluster.poll() is None, (folder / "start.log").read_text()
        slurm = Slurm(folder, cluster.pid)
        wait_until(lambda: not any("unknown" in slurm.state(name) for name in alive))
        yield slurm
    finally:
        cluster.kill()
        cluster.wait()


def _configure(folder, names, health_check):
    (folder / "munge.key").write_bytes(os.urandom(1024))
    (folder / "munge.key").chmod(0o600)
    for name in ("state", "spool"):
        (folder / name).mkdir()
    nodes = "\n".join(
        f"NodeName={name} NodeHostname=localhost NodeAddr=127.0.0.1 Port={port} CPUs=2 Gres=gpu:2"
        for port, name in enumerate(names, 17001)
    )
    health = f"HealthCheckProgram={health_check}\nHealthCheckInterval=300" if health_check else ""
    settings = f"""
        ClusterName=test
        SlurmctldHost=localhost(127.0.0.1)
        SlurmUser=root
        AuthInfo=socket={folder}/munge.sock
        StateSaveLocation={folder}/state
        SlurmdSpoolDir={folder}/spool/%n
        SlurmctldPidFile={folder}/slurmctld.pid
        SlurmdPidFile={folder}/%n.pid
        SlurmctldLogFile={folder}/slurmctld.log
        SlurmdLogFile={folder}/%n.log
        ProctrackType=proctrack/linuxproc
        TaskPlugin=task/none
        MpiDefault=none
        MailProg=/bin/true
        RebootProgram=/bin/true
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU
        SlurmdParameters=config_overrides
        GresTypes=gpu
        {health}
        {nodes}
        PartitionName=closed Nodes={names[0]} State=DOWN
        PartitionName=small Nodes={",".join(names[:2])} State=UP
        PartitionName=main Nodes=ALL Default=YES State=UP
    """
    (folder / "slurm.conf").write_text("\n".join(map(str.strip, settings.splitlines())))
    # Slurm wants a device for each GPU, and any will do.
    (folder / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
