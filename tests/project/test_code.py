import json

import pytest

from tests.project.support import TF_1_CODE, TF_2_CODE, read
from tfdoctor.knowledge.matrix import load_matrix
from tfdoctor.project.api import load_api

TF = "import tensorflow as tf\n"


def test_the_table_has_every_release_of_the_matrix():
    assert {row.minor for row in load_matrix().releases} <= set(load_api().keras)


@pytest.mark.parametrize(
    ("code", "works", "fails"),
    [
        (TF_1_CODE, "1.4 1.15", "2.0 2.22"),
        (TF_2_CODE, "2.0 2.22", "1.15"),
        ("import tensorflow.compat.v1 as tf\ntf.Session()", "1.13 2.22", "1.12"),
        (TF + "slim = tf.contrib.slim", "1.15", "2.0"),
        (TF + "L = tf.keras.layers\ndef f(): return L.MultiHeadAttention()", "2.4 2.22", "2.3"),
        ("from tensorflow.keras.layers.experimental import preprocessing", "2.3 2.15", "2.16"),
        ("from keras.utils import np_utils", "1.15 2.12", "2.16"),
        ("from keras import ops", "2.16", "2.15"),
        ("from helpers import *\ntf.Session()", "1.15", "2.0"),
        (TF + "tf.keras.optimizers.SGD(lr=1)", "2.15", "2.16"),
        (TF + "net = tf.keras.Sequential()\nnet.save('export')", "2.15", "2.16"),
        (TF + "tf.keras.Input(1)\nimage.save('export')", "2.15 2.16", ""),
        ("from tensorflow.python.client import device_lib", "1.15 2.0 2.1 2.22", ""),
        (TF + "model = tf.keras.Sequential()\nmodel.save('a.h5')", "2.15 2.16", ""),
        (TF + "try:\n  tf.contrib.slim\nexcept AttributeError:\n  pass", "1.15 2.22", ""),
        (TF + "if tf.__version__ < '2':\n  tf.Session()", "1.15 2.22", ""),
        (TF + "def f():\n  if TF2:\n    return 1\n  return tf.Session()", "2.22", ""),
        (TF + "tf = tf.compat.v1\ntf.Session()", "2.22", ""),
        (TF + "tf.log = tf.math.log\ntf.log(1)", "2.22", ""),
        (TF + "# tf.Session()\n'tf.Session()'\ntf.no_release_has_this", "1.15 2.22", ""),
        ("from . import tensorflow as tf\ntf.Session()", "2.22", ""),
    ],
)
def test_the_names_in_use_choose_the_releases(project, code, works, fails):
    suitable = read(project({"main.py": code})).needs.best_releases
    assert [release for release in works.split() if release not in suitable] == []
    assert [release for release in fails.split() if release in suitable] == []


def test_a_notebook_gives_the_line_of_its_file(project):
    cells = [
        {"cell_type": "markdown", "source": ["tf.log\n"]},
        {"cell_type": "code", "source": ["%matplotlib inline\n", TF]},
        {"cell_type": "code", "source": ["%%bash\n", "echo a b"]},
        {"cell_type": "code", "source": ["print 'old'"]},
        {"cell_type": "code", "source": ["!ls\n", "tf.Session()"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    found = read(project({"a.IPYNB": text}))
    (use,), ((broken, _),) = found.needs.missing_in("2.15"), found.passed_over
    assert "print 'old'" in text.split("\n")[broken.line - 1]
    assert "tf.Session" in text.split("\n")[use.place.line - 1]


def test_a_script_without_an_ending_is_code(project):
    folder = project({"bin/train": "#!/usr/bin/env python3\n" + TF_1_CODE, "LICENSE": "free"})
    assert "2.0" not in read(folder).needs.best_releases


def test_one_named_script_takes_only_what_it_imports(project):
    folder = project({"new.py": "import net\n", "net.py": TF_2_CODE, "old.py": TF_1_CODE})
    assert [source.file for source in read(folder / "new.py").needs.sources] == ["new.py", "net.py"]


def test_what_cannot_be_parsed_is_named_and_passed_over(project):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:1\n"
    files = {"a.py": "\nprint 'x'\n", "b.ipynb": "{", "c.ipynb": pointer, "d.py": TF_1_CODE}
    found = read(project(files))
    assert [str(place) for place, _ in found.passed_over] == ["a.py:2", "b.ipynb:1", "c.ipynb:1"]
    assert "2.0" not in found.needs.best_releases


def test_many_files_are_all_read(project):
    files = {f"m{number}.py": TF for number in range(600)} | {"z.py": TF_1_CODE}
    assert {use.place.file for use in read(project(files)).needs.missing_in("2.15")} == {"z.py"}
