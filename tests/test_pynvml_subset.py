from hypothesis import given
from hypothesis import strategies as st

from launcher.pynvml_subset import subset

SOURCE = """\
import math
LIMIT = (
    3
)
UNUSED = 4

def twice(function):
    return lambda: 2 * function()

@twice
def wanted():
# a comment in the first column

    return math.floor(LIMIT)

@twice
def unwanted():
    return UNUSED
"""


def test_what_is_reached_still_works_and_the_rest_is_gone():
    namespace = {}
    exec(subset(SOURCE, ["wanted"]), namespace)
    assert namespace["wanted"]() == 6
    assert not namespace.keys() & {"unwanted", "UNUSED"}


def test_text_in_the_first_column_of_a_docstring_is_no_statement():
    source = 'def wanted():\n    """\nfirst column\n    """\n'
    assert (subset(source, []), subset(source, ["wanted"])) == ("", source)


@given(st.lists(st.integers(0, 20), min_size=1, max_size=20))
def test_a_name_keeps_its_value_whatever_it_depends_on(uses):
    lines = [f"n{index + 1} = n{min(use, index)} + {index}" for index, use in enumerate(uses)]
    source, last = "\n".join(["n0 = 1", *lines]), f"n{len(uses)}"
    whole, part = {}, {}
    exec(source, whole)
    exec(subset(source, [last]), part)
    assert part[last] == whole[last]
