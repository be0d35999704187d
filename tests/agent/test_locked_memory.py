import json
import shutil
import subprocess
import sys

import pytest

from tfdoctor.agent.shared import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this limit")
ASK = """
import json, resource
from tfdoctor.agent.shared import limits
resource.setrlimit(resource.RLIMIT_MEMLOCK, (4096, 8192))
print(json.dumps(limits.record()["locked_memory"]))
"""


def test_the_limit_binds_even_the_root_of_a_user_namespace():
    prefix = ["unshare", "--user", "--map-root-user"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], check=False).returncode:
        pytest.skip("this needs user namespaces")
    output = subprocess.check_output([*prefix, sys.executable, "-c", ASK])
    assert json.loads(output) == {"soft": 4096, "hard": 8192}


def test_only_the_devices_that_nccl_opens_are_recorded(tmp_path):
    (tmp_path / "dev" / "infiniband").mkdir(parents=True)
    for name in ("rdma_cm", "uverbs0"):
        (tmp_path / "dev" / "infiniband" / name).touch()
    assert limits.record(str(tmp_path))["infiniband"] == ["uverbs0"]
