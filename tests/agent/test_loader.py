"""The stand-in against a compiled library with the same search path, under the real loader."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.cuda_wheels import compile_library
from tfdoctor.agent.probe.elf import DT_RPATH, DT_RUNPATH

OPENER = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
const char *open_it(void) {
    struct link_map *map = dlopen("libwanted.so.1", RTLD_NOW);
    return map ? map->l_name : 0;
}
"""
BY_LIBRARY = """
import ctypes, json, os, sys
open_it = ctypes.CDLL(sys.argv[1]).open_it
open_it.restype = ctypes.c_char_p
path = open_it()
print(json.dumps(path and os.path.abspath(path.decode())))
"""
BY_STAND_IN = """
import json, sys
from tfdoctor.agent.probe.loader import Loader
loader = Loader([sys.argv[1]], int(sys.argv[2]), use_code=sys.argv[3] == "True")
print(json.dumps(loader.open("libwanted.so.1").get("path")))
"""


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("loader")
    for name in ("own", "other", "."):
        sound = compile_library(root / name / "libwanted.so.1").read_bytes()
    for name, data in (("junk", b"junk"), ("foreign", sound[:4] + b"\x01" + sound[5:])):
        (root / name).mkdir()
        (root / name / "libwanted.so.1").write_bytes(data)
    for tag, flag in ((DT_RUNPATH, "enable"), (DT_RPATH, "disable")):
        compile_library(root / f"{tag}.so", OPENER, f"-Wl,--{flag}-new-dtags,-rpath,{root}/own")
    return root


@pytest.mark.parametrize("use_code", [True, False])
@pytest.mark.parametrize(
    ("tag", "library_path", "winner"),
    [
        (DT_RUNPATH, "", "own"),
        (DT_RUNPATH, "other", "other"),
        (DT_RPATH, "other", "own"),
        (DT_RUNPATH, "nowhere;other", "other"),
        (DT_RUNPATH, "nowhere:", "."),
        (DT_RUNPATH, "foreign", "own"),
        (DT_RUNPATH, "junk", None),
    ],
)
def test_the_same_file_wins(folders, tag, library_path, winner, use_code):
    def opened(*arguments):
        variables = os.environ | {"LD_LIBRARY_PATH": library_path}
        command = [sys.executable, "-c", *map(str, arguments)]
        return json.loads(subprocess.check_output(command, cwd=folders, env=variables))

    wanted = winner and str(folders / winner / "libwanted.so.1")
    assert opened(BY_LIBRARY, folders / f"{tag}.so") == wanted
    assert opened(BY_STAND_IN, folders / "own", tag, use_code) == wanted
