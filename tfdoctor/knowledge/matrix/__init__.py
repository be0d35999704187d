"""Loads matrix.yaml: what each TensorFlow release, CUDA version and GPU generation goes with."""

from functools import cache
from pathlib import Path

from tfdoctor.core.errors import TfdoctorError
from tfdoctor.knowledge.datafile import read_yaml
from tfdoctor.knowledge.matrix.table import Matrix
from tfdoctor.knowledge.matrix.validation import mistakes


def matrix_path() -> Path:
    """Inside the package in a wheel, and at the top of a checkout."""
    package = Path(__file__).parents[2]
    shipped = package / "matrix.yaml"
    return shipped if shipped.is_file() else package.parent / "matrix.yaml"


@cache
def load_matrix() -> Matrix:
    return read_matrix(matrix_path())


def read_matrix(path: Path) -> Matrix:
    matrix = read_yaml(path, Matrix)
    for mistake in mistakes(matrix):
        raise TfdoctorError(f"{path}: {mistake}")
    return matrix
