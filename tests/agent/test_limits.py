import pytest

from tests.support.hosts import write
from tfdoctor.agent.shared import limits

V2 = {
    "proc/self/cgroup": "0::/slurm/job_7/step_0\n",
    "sys/fs/cgroup/slurm/job_7/cpu.max": "250000 100000\n",
    "sys/fs/cgroup/slurm/job_7/memory.max": "4096\n",
    "sys/fs/cgroup/slurm/job_7/step_0/cpu.max": "max 100000\n",
    "sys/fs/cgroup/slurm/job_7/step_0/memory.max": "max\n",
    "sys/fs/cgroup/slurm/pids.max": "512\n",
}
V1_IN_A_CONTAINER = {
    "proc/self/cgroup": "4:cpu,cpuacct:/docker/a\n3:memory:/docker/a\n2:pids:/docker/a\n",
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "250000\n",
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "4096\n",
    "sys/fs/cgroup/pids/pids.max": "512\n",
}
V1_UNLIMITED = V1_IN_A_CONTAINER | {
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "-1\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
    "sys/fs/cgroup/pids/pids.max": "max\n",
}


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        (V2, (2.5, 4096, 512)),
        (V1_IN_A_CONTAINER, (2.5, 4096, 512)),
        (V1_UNLIMITED, (None, None, None)),
        ({}, (None, None, None)),
    ],
)
def test_the_tightest_limit_of_any_ancestor_counts(tmp_path, files, wanted):
    for path, text in files.items():
        write(tmp_path / path, text)
    found = limits.record(str(tmp_path))
    assert (found["cpu_quota"], found["memory"], found["tasks"]) == wanted


def test_the_size_above_which_a_group_is_slowed_is_no_limit_that_kills(tmp_path):
    for path, text in (V2 | {"sys/fs/cgroup/slurm/memory.high": "2048\n"}).items():
        write(tmp_path / path, text)
    found = limits.record(str(tmp_path))
    assert (found["memory"], found["memory_high"]) == (4096, 2048)
