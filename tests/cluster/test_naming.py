"""Node sets, hostfiles, and what sinfo says of a node."""

import re

import pytest
from ClusterShell.NodeSet import NodeSet
from hypothesis import given, settings
from hypothesis import strategies as st

from tfdoctor.cluster.nodesets import MOST_NODES, chosen_nodes, expand, fold
from tfdoctor.cluster.slurm import Listing
from tfdoctor.core.errors import InputError


@pytest.mark.parametrize(
    "pattern",
    ["gpu[001-512]", "gpu[1-3,7],login1", "r[1-2]n[01-04]", "10.0.0.[1-9]", "admin@n[1-2]"],
)
def test_folding_undoes_expanding(pattern):
    assert fold(expand(pattern)) == pattern


def test_scattered_and_oddly_padded_names_all_survive_folding():
    names = [f"ip-10-{n % 13}-{n * 31 % 251}-{n * 17 % 241}" for n in range(300)]
    names += ["n1", "n01", "n001", "n10", "n1-ib", "login", "fe80::1"]
    for some in (names, names[250:]):
        pieces = re.findall(r"(?:\[[^]]*\]|[^,])+", fold(some))
        assert sorted(name for piece in pieces for name in expand(piece)) == sorted(some)


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("-oProxyCommand=x", "not a host name"),
        ("../n1", "not a host name"),
        ("n1;n2", "not a host name"),
        ("gpu[5-1]", "not a node set"),
        ("gpu[1-999999999]", "more than the limit"),
        ("r[1-999]c[1-999]n[1-999]", "more than the limit"),
        ("gpu[1 - 999999999]", "more than the limit"),
        (f"gpu[0-{MOST_NODES}]", "more than the limit"),
        ("gpu[-999999999-5]", "is not a range"),
        ("gpu[1-1_000_000_000]", "is not a range"),
        ("r[1-999999999]n[]", "is not a range"),
        ("gpu[1-9/0]", "is not a range"),
        ("gpu[1-999999999,[]", "brackets do not pair up"),
        (",n1", "lacks its node"),
        ("n1,,n2", "lacks its node"),
        ("a1:4:2", "not a host name"),
        ("@nowhere:gpu", "no source of groups"),
        ("n1!n1", "names no node"),
        ("", "names no node"),
    ],
)
def test_a_wrong_node_set(pattern, words):
    with pytest.raises(InputError, match=f"--nodes: .*{words}"):
        chosen_nodes([pattern], None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_hostfile_as_people_write_it(tmp_path, encoding):
    text = "# rack 1\r\n n1\tslots=4 max-slots=8\r\n\r\nn1\r\nn[2-3], n4 # new\r\n"
    (tmp_path / "hosts").write_bytes(text.encode(encoding))
    assert chosen_nodes([], tmp_path / "hosts") == ["n1", "n2", "n3", "n4"]


@pytest.fixture(scope="module")
def nodes_in(tmp_path_factory):
    path = tmp_path_factory.mktemp("hostfiles") / "hosts"

    def read(text):
        path.write_bytes(text.encode())
        return chosen_nodes([], path)

    return read


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("gpu[1-200000/1000]", 200),
        ("gpu[1-60000],gpu[1-60000]", 60000),
        ("gpu[1-100010]!gpu[11-100010]", 10),
    ],
)
def test_the_limit_counts_the_names(pattern, count):
    assert len(chosen_nodes([pattern], None)) == count


@pytest.mark.parametrize("between", ["\n", " ", ","])
def test_many_huge_ranges_are_refused_before_any_is_written_out(nodes_in, monkeypatch, between):
    monkeypatch.delattr("tfdoctor.cluster.nodesets.NodeSet")
    with pytest.raises(InputError, match="more than the limit"):
        nodes_in(between.join(f"gpu[{first}-99999]" for first in range(1, 1000)))


RANGES = st.builds(
    lambda first, more, step: f"{first}-{first + more}/{step}",
    *(st.integers(0, 12), st.integers(0, 12), st.integers(1, 4)),
)
TERMS = st.builds(
    str.format,
    st.sampled_from(["n{0:.1}", "n[{0}]", "n[{0},{1}]", "r[{0}]n[{1}]", "n1[{0}]-ib"]),
    RANGES,
    RANGES,
)


@given(st.lists(st.tuples(st.sampled_from(",,!&^"), TERMS), max_size=4), TERMS)
def test_operators_mean_what_they_mean_to_clustershell(further, first):
    pattern = first + "".join(map("".join, further)) + ",login"
    assert sorted(expand(pattern)) == sorted(NodeSet(pattern))


LINES = {
    "names": "{node}",
    "count": "{node} 4",
    "uniq -c": "      4 {node}",
    "csv": '"{node}",4',
    "slurm": "{node}*4",
    "slurm.conf": "NodeName=DEFAULT CPUs=8\nNodeName={node} Gres=gpu:4 Features=a100,ib",
    "grid engine": "{node} 4 all.q@{node} UNDEFINED",
    "grid engine, with a binding": "{node} 2 long@{node} 0,0:0,1",
    "grid engine, with a range": "{node} 2 all.q@{node} 1",
    "grid engine 5": "{node} 4 {node}.q <NULL>",
    "qselect": "all.q@{node}",
    "pbs": "{node}\n{node}",
    "pbs exec_host": "{node}/0*4+{node}/1",
    "torque": "{node} np=8 gpus=2 bigmem rack1",
    "lsf": "4*{node}",
    "lsf affinity": "{node} 0,1,2,3 0 1",
    "mpich": "{node}:4 binding=user:0,2 user=ana",
    "mvapich": "{node}:4:mlx5_0",
    "open mpi": "{node}\tslots = 4 max_slots=8 // spare\n/* old1\nold2 */",
    "rankfile": "rank 0={node} slot=1:0-2",
    "comment": "{node}  # Zo\xeb's\x85 old1\x0c old2\u2028 old3",
}
NAMES = st.builds(
    str.format,
    st.sampled_from(["gpu{:03}", "a{}", "compute-0-{}.hpc.example", "10.0.0.{}"]),
    st.integers(0, 255),
)


@pytest.mark.parametrize("form", LINES)
@settings(max_examples=15)
@given(names=st.lists(NAMES, min_size=1, unique=True), end=st.sampled_from(["\n", "\r\n", "\r"]))
def test_each_form_of_hostfile_gives_its_nodes_and_nothing_else(nodes_in, form, names, end):
    text = "".join(LINES[form].format(node=name) + "\n" for name in names)
    assert nodes_in(text.replace("\n", end)) == names


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("n1 n2 n3 n4", "n1 n2 n3 n4"),
        ("n1 4 n2 4", "n1 n2"),
        ("n1 4 ana@n2 4", "n1 ana@n2"),
        ("n1:4,n2:4 n3*2,n4*2", "n1 n2 n3 n4"),
        ("n1 slots=4 n2 slots=4", "n1 n2"),
        ("n[1, 3]:4 n[5-9/4] 2", "n1 n3 n5 n9"),
        ("n[1-3],n5!n2", "n1 n3 n5"),
        ("101 102", "101 102"),
        ("fe80::1:4 4", "fe80::1:4"),
        ("n1 2001:0:0:0:0:0:0:4", "n1 2001:0:0:0:0:0:0:4"),
        ("[2001:DB8::1]:4 ::ffff:10.0.0.1 ana@fd00::2", "2001:DB8::1 ::ffff:10.0.0.1 ana@fd00::2"),
    ],
)
def test_several_names_on_a_line(nodes_in, line, names):
    assert nodes_in(line) == names.split()


@given(st.ip_addresses(v=6), st.sampled_from(["{}", "{} 4", "[{}]:4", "{} slots=4"]))
def test_an_ipv6_address_keeps_its_last_number(nodes_in, address, form):
    for written in (address.compressed, address.exploded):
        assert nodes_in(form.format(written)) == [written]


@given(st.lists(st.sampled_from([*"[]-,/:*+;=!&^#. \n\0", "n", "1", "20", "/*", "*/", "\xe9"])))
def test_any_hostfile_gives_safe_names_or_a_refusal_that_names_the_file(nodes_in, pieces):
    try:
        assert all(re.fullmatch(r"[\w:][\w.:-]*", name) for name in nodes_in("".join(pieces)))
    except InputError as refusal:
        assert re.search(r"hosts(, line \d+: | names no node)", str(refusal))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("n1\nn2:four\n", "line 2: 'n2:four' is not a host"),
        ("# n1\n", "names no node"),
        ("/* a\nb */ n1\n/* n2\n", "line 3: the comment that starts with /. never ends"),
    ],
)
def test_a_wrong_hostfile(tmp_path, text, words):
    (tmp_path / "hosts").write_text(text)
    with pytest.raises(InputError, match=words):
        chosen_nodes([], tmp_path / "hosts")


@pytest.mark.parametrize(
    ("state", "obstacle"),
    [
        ("idle", None),
        ("mixed-", None),
        ("allocated+", "Slurm lists it as busy"),
        ("idle~", "Slurm lists it as idle and powered off"),
        ("down*", "Slurm lists it as down and not responding"),
        ("reserved", "Slurm lists it as reserved"),
    ],
)
def test_which_states_are_worth_a_job(state, obstacle):
    assert Listing("n1", "main*", "up", state, "(null)", "none").obstacle == obstacle


@pytest.mark.parametrize(
    ("gres", "asked"),
    [("(null)", None), ("gpu:4", "gpu:4"), ("gpu:a100:2(S:0,1),gpu:t4:1,shard:8", "gpu:3")],
)
def test_a_job_asks_for_all_gpus(gres, asked):
    assert Listing("n1", "main*", "up", "idle", gres, "none").all_gpus == asked
