import pytest

from tests.cluster.sshd import SSHD, ssh_nodes
from tests.support.clusters import require


@pytest.fixture
def cluster(tmp_path_factory):
    require(SSHD, "ssh", "ssh-keygen")
    with ssh_nodes(tmp_path_factory.mktemp("sshd")) as nodes:
        yield nodes
