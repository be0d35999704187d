"""The snapshot's sections about the Python environment."""

from dataclasses import dataclass, field

from tfdoctor.snapshot.native import Library, Run


@dataclass(frozen=True)
class UvProject:
    folder: str
    declared: tuple[str, ...] = ()  # the dependencies in its pyproject.toml
    is_only_a_workspace: bool = False


@dataclass(frozen=True)
class PixiProject:
    version: str | None = None  # of pixi itself
    platform: str | None = None
    features: dict[str, tuple[str, ...]] = field(default_factory=dict)  # with their conda packages
    pypi_features: dict[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class UnfinishedFix:
    folder: str
    has_changed_files: bool = True
    is_running: bool = False


@dataclass(frozen=True)
class Python:
    executable: str
    version: str
    prefix: str
    site_packages: str
    implementation: str = "cpython"
    bits: int = 64
    free_threaded: bool = False
    is_venv: bool = False
    made_by_uv: bool = False
    user_site: str | None = None
    path: tuple[str, ...] = ()
    writable: bool = True
    externally_managed: bool = False
    has_pip: bool = True
    distutils_hook: bool | None = None  # whether setuptools' stand-in for distutils is active
    tools: dict[str, str] = field(default_factory=dict)
    uv_project: UvProject | None = None
    pixi_project: PixiProject | None = None
    unfinished_fix: UnfinishedFix | None = None


@dataclass(frozen=True)
class Files:
    """A distribution's files against the sizes in its RECORD. Long lists are cut short."""

    intact_count: int = 0
    missing_count: int = 0
    changed_count: int = 0
    intact: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Distribution:
    name: str
    version: str
    location: str = ""
    installer: str | None = None
    requires: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()  # of the wheel, for TensorFlow
    from_url: bool = False  # installed from a file, a folder or a URL, and not from an index
    files: Files | None = None  # only for TensorFlow and NVIDIA's wheels

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


@dataclass(frozen=True)
class CondaPackage:
    name: str
    version: str
    build: str
    channel: str | None = None  # the end of its path; never a host or a token
    depends: tuple[str, ...] = ()
    unreadable: str | None = None


@dataclass(frozen=True)
class Conda:
    prefix: str
    pixi_manifest: str | None = None
    packages: tuple[CondaPackage, ...] = ()


@dataclass(frozen=True)
class TensorFlow:
    imported_file: str | None = None  # what `import tensorflow` would run
    folder: str | None = None  # where a real build lies
    leftover: str | None = None  # a folder of that name with no build in it
    requirements_file: tuple[str, ...] = ()  # what ./requirements.txt asks for, if none is there
    version: str | None = None
    build_info: dict[str, str] | None = None
    cuda_config: dict[str, str] = field(default_factory=dict)
    cudnn: dict[str, str] = field(default_factory=dict)
    plugins: tuple[str, ...] = ()
    on_noexec_disk: bool | None = None


@dataclass(frozen=True)
class UnmetVersions:
    path: str
    needed_by: str
    versions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Linkage:
    run: Run = field(default_factory=Run)
    damaged: dict[str, str] = field(default_factory=dict)
    needed: tuple[str, ...] = ()
    failed: tuple[Library, ...] = ()
    unmet_versions: tuple[UnmetVersions, ...] = ()
    openmp: tuple[Library, ...] = ()


@dataclass(frozen=True)
class Copy:
    path: str
    real_path: str
    problem: str | None = None


@dataclass(frozen=True)
class Search:
    tag: str = "RUNPATH"  # or RPATH; on Windows, PATH or (from the Store) package
    folders: tuple[str, ...] = ()  # those on TensorFlow's own search path that exist
    library_path: dict[str, str] = field(default_factory=dict)  # entry, and the folder it means
    copies: tuple[Copy, ...] = ()


@dataclass(frozen=True)
class Libraries:
    run: Run = field(default_factory=Run)
    required: dict[str, str] = field(default_factory=dict)  # name and soname, in loading order
    opened: dict[str, Library] = field(default_factory=dict)


@dataclass(frozen=True)
class Ptxas:
    path: str
    version: str | None = None
    error: str | None = None


@dataclass(frozen=True)
class Xla:
    run: Run = field(default_factory=Run)
    data_dir: str | None = None
    roots: tuple[str, ...] = ()
    libdevice: str | None = None
    libdevice_elsewhere: tuple[str, ...] = ()
    ptxas: tuple[Ptxas, ...] = ()  # in XLA's order
    ptxas_elsewhere: tuple[Ptxas, ...] = ()


@dataclass(frozen=True)
class Flags:
    readable: bool = True
    flags: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()  # named in none of the build's binaries


@dataclass(frozen=True)
class XlaFlags:
    run: Run = field(default_factory=Run)
    variables: dict[str, Flags] = field(default_factory=dict)


@dataclass(frozen=True)
class Trial:
    version: str | None = None
    error: str | None = None


@dataclass(frozen=True)
class Trials:
    run: Run = field(default_factory=Run)
    numpy: Trial | None = None
    protobuf: Trial | None = None
    openmp: tuple[str, ...] = ()  # the runtimes that were loaded once NumPy was


@dataclass(frozen=True)
class Live:
    run: Run = field(default_factory=Run)
    imported: bool = False
    version: str | None = None
    gpus: int | None = None
    device: str | None = None
    trained: tuple[str, ...] = ()
    involved: tuple[str, ...] = ()  # the packages that had a part in an exception, nearest first
    keras_error: str | None = None  # from tf.keras, where TensorFlow itself imports
    loaded: tuple[str, ...] | None = None  # the packages that had been imported by then
