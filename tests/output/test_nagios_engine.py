"""A real Nagios runs `check --format nagios`, and reads its state and performance data."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.support.cli import TFDOCTOR
from tests.support.hosts import A100, SERVER, Host, write
from tests.support.processes import wait_until

SERVICES = {
    "sound": (SERVER, ""),
    "narrow": (Host((replace(A100, pcie_lanes=4),)), ""),
    "lost": (Host((A100, replace(A100, handle_error=15))), ""),
    "misspelt": (SERVER, "--quik"),
}


def define(kind, **settings):
    lines = "".join(f"{name} {value}\n" for name, value in settings.items())
    return f"define {kind} {{\n{lines}}}\n"


@pytest.mark.heavy
def test_nagios_reads_each_state(tmp_path):
    if not shutil.which("nagios4") or os.geteuid():
        pytest.skip("this needs root and Debian's nagios4-core")
    objects = define("host", host_name="node", max_check_attempts=1)
    objects += define("command", command_name="none", command_line="/bin/true")
    silent = {f"{kind}_notification_commands": "none" for kind in ("host", "service")}
    objects += define("contact", contact_name="nobody", **silent)
    for name, (host, more) in SERVICES.items():
        check = f"{TFDOCTOR} check --scope host --format nagios --python {sys.executable} {more}"
        write(tmp_path / name, f"exec {shlex.join(host.prefix())} {check}")
        objects += define("command", command_name=name, command_line=f"/bin/sh {tmp_path / name}")
        service = {"service_description": name, "check_command": name, "max_check_attempts": 1}
        objects += define("service", host_name="node", check_interval=10, **service)
    write(tmp_path / "objects.cfg", objects)
    files = ["log_file", "lock_file", "status_file", "temp_file", "object_cache_file"]
    settings = {name: tmp_path / name for name in [*files, "query_socket", "command_file"]} | {
        "cfg_file": tmp_path / "objects.cfg",
        "check_result_path": tmp_path,
        "temp_path": tmp_path,
        **dict.fromkeys(["nagios_user", "nagios_group"], "root"),
        **dict.fromkeys(["use_syslog", "check_for_updates", "retain_state_information"], 0),
        "interval_length": 1,
        "status_update_interval": 2,
        "service_inter_check_delay_method": "n",
    }
    write(tmp_path / "nagios.cfg", "".join(f"{name}={value}\n" for name, value in settings.items()))

    def results():
        status = tmp_path / "status_file"
        blocks = re.findall(r"servicestatus {(.*?)\n\t}", status.read_text(), re.DOTALL)
        found = [dict(re.findall(r"\t(\w+)=(.*)", block)) for block in blocks]
        return {each["service_description"]: each for each in found if each["plugin_output"]}

    alone = ["unshare", "-n", "-p", "--mount-proc", "--kill-child"]
    with subprocess.Popen([*alone, shutil.which("nagios4"), tmp_path / "nagios.cfg"]) as engine:
        try:
            wait_until(lambda: (tmp_path / "status_file").exists() or engine.poll() is not None)
            wait_until(lambda: len(results()) == len(SERVICES))
            found = results()
        finally:
            engine.kill()
    assert [found[name]["current_state"] for name in SERVICES] == ["0", "1", "2", "3"]
    assert found["lost"]["plugin_output"].endswith("GPU 1 (0000:02:00.0) has fallen off the bus")
    assert found["lost"]["performance_data"] == "errors=1;;;0 warnings=0;;;0"
