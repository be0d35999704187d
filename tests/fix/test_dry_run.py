"""Real installers confirm plans against an index that the tests serve."""

import json
import os
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from uv import find_uv_bin

from tests.fix.test_conda_fixes import tool
from tests.support.cli import TFDOCTOR, report_of, tfdoctor
from tests.support.cuda_wheels import write_wheel
from tests.support.environments import make_environment, site_packages, uv_pip
from tests.support.hosts import write
from tests.support.index import PASSWORD, serving
from tests.support.sandbox import contents_of
from tests.support.snapshots import CONDA_LAPTOP, HEALTHY
from tfdoctor.collect.find_python import Target
from tfdoctor.collect.probe import ProbeOptions, ProbeRun
from tfdoctor.core.remedies import CondaInstall, Install, Link, NewEnvironment, Remove
from tfdoctor.core.wording import MIB
from tfdoctor.fix.confirmation import Change
from tfdoctor.fix.dry_run import conda, mamba_channel, pip, running, uv
from tfdoctor.fix.dry_run.answers import NO_INDEX, NoAnswer, Refusal
from tfdoctor.fix.dry_run.confirming import confirmed
from tfdoctor.fix.dry_run.sizes import Sizes
from tfdoctor.fix.planner import make_plan
from tfdoctor.knowledge.causes import finding
from tfdoctor.output.rendering import render

LARGE = 40 * MIB
UPGRADE = Install("upgrade", ("core==2.0",))
IMPOSSIBLE = Install("install", ("impossible", "core==2.0"))


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    write_wheel(folder, "core", "1.0", {"core.py": b""})
    write_wheel(folder, "core", "2.0", {"core.bin": bytes(LARGE)}, ["helper"])
    write_wheel(folder, "helper", "1.0", {"helper.py": b""})
    write_wheel(folder, "spare", "1.0", {"spare.py": b""})
    write_wheel(folder, "impossible", "1.0", {"impossible.py": b""}, ["core<2"])
    return folder


@pytest.fixture
def index(wheels):
    with serving(wheels) as served:
        yield served


def _environment(prefix, wheels, **options):
    make_environment(prefix, **options)
    for name in ("core-1.0", "spare-1.0"):
        shutil.unpack_archive(wheels / f"{name}-py3-none-any.whl", site_packages(prefix), "zip")
    return prefix


@pytest.fixture(scope="module")
def prefixes(tmp_path_factory, wheels):
    """No test changes them, so they are shared."""
    folder = tmp_path_factory.mktemp("environments")
    return {
        name: _environment(folder / name, wheels, with_pip=name == "pip") for name in ("pip", "uv")
    }


@dataclass
class User:
    prefix: Path
    variables: dict

    @classmethod
    def of(cls, prefix, index, folder):
        theirs = ("PIP_", "UV_", "CONDA_", "MAMBA_", "TFDOCTOR_OFFLINE")
        variables = {k: v for k, v in os.environ.items() if not k.startswith(theirs)} | {
            "PATH": f"{folder}/tools:{Path(find_uv_bin()).parent}:{os.environ['PATH']}",
            "PIP_CONFIG_FILE": os.devnull,
            "UV_NO_CONFIG": "1",
            "no_proxy": "127.0.0.1",
            "PIP_INDEX_URL": f"{index.address}/simple",
            "UV_DEFAULT_INDEX": f"{index.address}/simple",
            "XDG_CACHE_HOME": str(folder / "cache"),
        }
        return cls(prefix, variables)

    @property
    def python(self):
        return str(self.prefix / "bin" / "python")

    def plan(self, *remedies):
        snapshot = ProbeRun(Target(self.python, self.variables), ProbeOptions()).snapshot()
        plan = make_plan(snapshot, [finding("dependency-conflict", remedies=remedies)])
        return confirmed(plan, snapshot, self.variables)

    def fix(self, *arguments):
        return tfdoctor("fix", "--quick", "--python", self.python, *arguments, env=self.variables)


@pytest.fixture(params=["pip", "uv"])
def user(request, prefixes, index, tmp_path):
    return User.of(prefixes[request.param], index, tmp_path)


@pytest.fixture
def with_uv(prefixes, index, tmp_path):
    return User.of(prefixes["uv"], index, tmp_path)


def size_of(wheels, *names):
    return sum((wheels / f"{name}-py3-none-any.whl").stat().st_size for name in names)


def assert_confirms_without_downloading(user, index):
    before = contents_of(user.prefix)
    plan = user.plan(Remove("remove", ("spare",)), UPGRADE)
    assert plan.confirmation.changes == (
        Change("core", "1.0", "2.0"),
        Change("helper", None, "1.0"),
        Change("spare", "1.0", None),
    ), plan.confirmation
    assert plan.confirmation.download_bytes == size_of(index.folder, "core-2.0", "helper-1.0")
    assert index.sent < LARGE / 10
    assert contents_of(user.prefix) == before
    return plan


@pytest.mark.parametrize("has_metadata", [True, False])
def test_a_plan_is_confirmed_in_every_format_without_a_download(user, index, has_metadata):
    index.has_metadata, index.has_ranges = has_metadata, not has_metadata
    plan = assert_confirms_without_downloading(user, index)
    for name, start in (("text", ""), ("sh", "# "), ("powershell", "# ")):
        lines = [" ".join(line.split()) for line in render(plan, name).splitlines()]
        at = lines.index(f"{start}A dry run of {user.prefix.name} has confirmed this plan.")
        assert [line.removeprefix(start) for line in lines[at + 1 : at + 5]] == [
            "add: helper==1.0",
            "change: core from 1.0 to 2.0",
            "remove: spare==1.0",
            "download: 40 MiB",
        ]
    data = json.loads(render(plan, "json"))["confirmation"]
    assert data["status"] == "confirmed"
    assert data["changed"] == [{"name": "core", "before": "1.0", "after": "2.0"}]


@pytest.mark.heavy
@pytest.mark.parametrize("has_metadata", [True, False])
@pytest.mark.parametrize("version", ["22.3", "23.0.1", "24.0", "24.3.1", "25.2", "25.3", "26.*"])
def test_each_generation_of_pip_confirms(wheels, index, tmp_path, version, has_metadata):
    index.has_metadata = has_metadata
    prefix = _environment(tmp_path / "env", wheels)
    uv_pip(prefix, "install", f"pip=={version}")
    user = User.of(prefix, index, tmp_path)
    assert_confirms_without_downloading(user, index)
    assert "impossible 1.0 depends on core<2" in user.plan(IMPOSSIBLE).confirmation.reason


def test_a_conflict_is_refused_with_the_resolvers_reason(user):
    plan = user.plan(IMPOSSIBLE)
    assert plan.is_refused
    assert " on core<2" in plan.confirmation.reason
    for name in ("text", "sh", "json"):
        assert PASSWORD not in render(plan, name)


def test_an_index_that_fails_is_no_refusal(user, index):
    for index.status in (401, 503):
        confirmation = user.plan(UPGRADE).confirmation
        assert (confirmation.status, confirmation.reason) == ("unconfirmed", NO_INDEX)


def test_a_silent_index_is_asked_only_once(user, index):
    index.is_silent = True
    assert user.plan(UPGRADE).confirmation.reason == NO_INDEX
    assert index.requests == 1


def test_a_dry_run_that_needs_whole_wheels_is_stopped(user, index, monkeypatch):
    index.has_ranges = False
    assert user.plan(Install("add", ("helper",))).confirmation.status == "confirmed"
    monkeypatch.setattr(running, "_MOST_DOWNLOAD", LARGE / 10)
    assert "would have to download" in user.plan(UPGRADE).confirmation.reason


def test_a_size_that_the_index_does_not_tell_is_unknown(with_uv, index):
    index.has_metadata, index.has_sizes = True, False
    plan = with_uv.plan(UPGRADE)
    assert (plan.confirmation.status, plan.confirmation.download_bytes) == ("confirmed", None)
    assert "download: unknown" in render(plan, "text")


def test_the_password_goes_only_to_its_own_server(index, wheels):
    url = f"http://127.0.0.1:{index.server_port}/helper-1.0-py3-none-any.whl"
    assert Sizes({"UV_INDEX": f"ours={index.address}/simple"}, "UV_").of(url)
    with serving(wheels) as other:  # which would accept the same password
        assert Sizes({"UV_INDEX": f"{other.address}/simple"}, "UV_").of(url) is None


def test_a_reinstall_is_a_change(user):
    plan = user.plan(Install("reinstall", ("core==1.0",), ("core",)))
    assert plan.confirmation.changes == (Change("core", "1.0", "1.0"),)
    assert "core 1.0 is installed again" in render(plan, "text")


def test_a_plan_that_first_tries_suspects_is_not_refused(with_uv):
    guess = Install("downgrade", ("core<1",), other_suspects=("spare<1",))
    assert with_uv.plan(guess).confirmation.status == "unconfirmed"


def test_a_new_environment_is_resolved_as_empty_and_is_not_made(with_uv, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    python = site_packages(with_uv.prefix).parent.name.removeprefix("python")
    plan = with_uv.plan(NewEnvironment("make one", python, ("core==1.0",)))
    assert plan.confirmation.changes == (Change("core", None, "1.0"),)
    assert not (tmp_path / "tensorflow-env").exists()


def test_a_plan_without_packages_asks_no_index(with_uv, index):
    assert with_uv.plan(Link("link", "/a", "/b")).confirmation is None
    assert index.requests == 0


def test_a_workspace_that_cannot_be_locked_is_refused(index, tmp_path):
    write(tmp_path / "pyproject.toml", '[tool.uv.workspace]\nmembers = ["member"]\n')
    manifest = '[project]\nname = "member"\nversion = "1"\ndependencies = ["core<2"]\n'
    write(tmp_path / "member/pyproject.toml", manifest)
    user = User.of(make_environment(tmp_path / ".venv"), index, tmp_path)
    del user.variables["UV_NO_CONFIG"]
    lock = [find_uv_bin(), "lock", "--project", tmp_path, "--python", user.python]
    subprocess.run(lock, env=user.variables, check=True)
    before = (tmp_path / "uv.lock").read_text()
    assert "depends on core<2" in user.plan(UPGRADE).confirmation.reason
    assert user.plan(Install("add", ("helper",))).confirmation.status == "confirmed"
    assert (tmp_path / "uv.lock").read_text() == before


def test_apply_does_not_start_a_refused_plan(with_uv):
    before = contents_of(with_uv.prefix)
    printed = with_uv.fix()  # the index has no TensorFlow
    assert printed.returncode == 0
    assert "because uv refuses it: Because" in " ".join(printed.stdout.split())
    assert "--apply" not in printed.stdout
    assert "tfdoctor fix --tensorflow" in printed.stdout
    done = with_uv.fix("--apply", "--yes", "--format", "json")
    outcome = json.loads(done.stdout)["fix"]
    assert (done.returncode, outcome["plan"]["confirmation"]["status"]) == (1, "refused")
    assert "refuses" in outcome["failure"]
    assert "Resolving and downloading" not in done.stderr
    assert PASSWORD not in printed.stdout + printed.stderr + done.stdout + done.stderr
    assert contents_of(with_uv.prefix) == before


def test_offline_and_snapshots_are_unconfirmed_and_ask_no_index(with_uv, index, tmp_path):
    script = with_uv.fix("--offline", "--format", "sh").stdout
    assert "\n# This plan is unconfirmed: --offline" in script
    assert "pip install" in script
    saved = HEALTHY.package("protobuf", "3.20.3").save(tmp_path / "saved.json")
    confirmation = report_of("fix", "--snapshot", saved, env=with_uv.variables)["confirmation"]
    assert (confirmation["status"], confirmation["added"]) == ("unconfirmed", None)
    assert index.requests == 0


def test_a_signal_during_the_dry_run_leaves_nothing_behind(with_uv, index, tmp_path):
    index.is_silent = True
    (tmp_path / "tmp").mkdir()
    before = contents_of(with_uv.prefix)
    command = [TFDOCTOR, "fix", "--quick", "--python", with_uv.python]
    with subprocess.Popen(command, env=with_uv.variables | {"TMPDIR": f"{tmp_path}/tmp"}) as fix:
        assert index.asked.wait(120)
        fix.terminate()
    assert fix.returncode == 128 + signal.SIGTERM
    assert (contents_of(with_uv.prefix), os.listdir(tmp_path / "tmp")) == (before, [])


def test_pixi_has_no_dry_run():
    recorded = CONDA_LAPTOP.set(conda__pixi_manifest="/p/pixi.toml")
    fault = finding("dependency-conflict", remedies=[CondaInstall("install", ("numpy<2",))])
    plan = confirmed(make_plan(recorded.snapshot(), [fault]), recorded.snapshot(), {})
    assert plan.confirmation.reason == "pixi has no dry run for this change"


def _conda_record(name, version, *depends):
    record = {"name": name, "version": version, "build": "0", "build_number": 0, "size": 1000}
    return record | {"depends": depends, "subdir": "noarch", "fn": f"{name}-{version}-0.tar.bz2"}


@pytest.mark.parametrize(
    "name",
    ["micromamba", *(pytest.param(name, marks=pytest.mark.heavy) for name in ("mamba", "conda"))],
)
def test_conda_confirms_refuses_and_survives_a_dead_channel(name, tmp_path, monkeypatch):
    program = shutil.which(name) if name == "micromamba" else tool(name)
    if program is None:
        pytest.skip("micromamba is not installed")
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools" / "mamba").symlink_to(program)  # the name that is preferred
    present = [_conda_record("core", "1.0"), _conda_record("spare", "1.0")]
    more = [("core", "2.0", "helper"), ("helper", "1.0"), ("impossible", "1.0", "core <1")]
    records = {r["fn"]: r for r in (*present, *(_conda_record(*each) for each in more))}
    write(tmp_path / "web/ours/noarch/repodata.json", json.dumps({"packages": records}))
    write(tmp_path / "web/ours/linux-64/repodata.json", '{"packages": {}}')
    prefix = make_environment(tmp_path / "env")
    write(prefix / "conda-meta/history", "")
    for record in present:
        where = {"files": [], "channel": "ours", "url": f"file:///ours/noarch/{record['fn']}"}
        write(prefix / f"conda-meta/{record['name']}-1.0-0.json", json.dumps(record | where))
    before = contents_of(prefix)
    with serving(tmp_path / "web") as index:
        user = User.of(prefix, index, tmp_path)
        write(tmp_path / ".condarc", f"channel_alias: {index.address}\n")
        user.variables["HOME"] = str(tmp_path)

        def ask(*specs, cache):
            user.variables["CONDA_PKGS_DIRS"] = str(tmp_path / cache)
            remove = Remove("remove", ("spare",), conda=True)
            return user.plan(remove, CondaInstall("install", specs, "ours")).confirmation

        confirmation = ask("core=2", cache="first")
        assert confirmation.changes == (
            Change("core", "1.0", "2.0"),
            Change("helper", None, "1.0"),
            Change("spare", "1.0", None),
        ), confirmation
        assert confirmation.download_bytes == 2000
        refused = ask("impossible", cache="first")
        assert (refused.status, "core <1" in refused.reason) == ("refused", True)
        index.status = 401
        locked_out = ask("core=2", cache="second")
        assert (locked_out.status, PASSWORD in locked_out.reason) == ("unconfirmed", False)
        if name != "conda":  # which has a time limit of its own
            monkeypatch.setattr(mamba_channel, "SECONDS_FOR_AN_INDEX", 0.2)
            index.is_silent = True
            assert ask("core=2", cache="second").reason == NO_INDEX
    assert contents_of(prefix) == before


def test_a_resolvers_reason_loses_passwords_and_tokens():
    said = f"not on https://me:{PASSWORD}@example.org/simple or https://example.org/t/ab-123456/c"
    assert (
        str(Refusal(said)) == "not on https://***@example.org/simple or https://example.org/t/***/c"
    )


_PIECES = st.sampled_from(
    [
        "ERROR: No matching distribution found for a",
        "The conflict is caused by:",
        "error: No solution found when resolving dependencies",
        "",
    ]
)


@given(st.lists(_PIECES | st.text()))
def test_a_failed_fetch_is_never_a_refusal_whatever_else_is_printed(lines):
    assert isinstance(pip.failure_in(lines), NoAnswer | Refusal)
    assert isinstance(uv.failure_in(lines), NoAnswer | Refusal)
    assert isinstance(pip.failure_in([*lines, "Could not fetch URL x: 503 Error"]), NoAnswer)
    assert isinstance(uv.failure_in([*lines, "error: Failed to fetch: x"]), NoAnswer)


@given(
    st.text() | st.dictionaries(st.sampled_from(["actions", "message"]), st.text()).map(json.dumps)
)
def test_conda_output_without_a_verdict_is_no_answer(printed):
    with pytest.raises(NoAnswer):
        conda.resolution_in(printed)
