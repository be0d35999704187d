"""Reads pyproject.toml, Pipfile, and the lock files that go with them."""

import json
import posixpath
import sys
from typing import Any

from tfdoctor.project.folder import Folder, Place
from tfdoctor.project.manifests.model import LineFinder, Manifest, parse
from tfdoctor.project.manifests.requirements import RequirementsReader

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_LOCKS = {"pyproject.toml": ("uv.lock", "poetry.lock", "pdm.lock"), "Pipfile": ("Pipfile.lock",)}


def read_pyproject(folder: Folder, file: str) -> Manifest:
    text = folder.read(file)
    data, lines, manifest = tomllib.loads(text), LineFinder(file, text), Manifest(file)
    project, tools = data.get("project", {}), data.get("tool", {})
    manifest.installs_itself = bool(project or tools.get("poetry"))
    if python := project.get("requires-python"):
        manifest.python = parse(f"python{python}", lines.key("requires-python"))
    lines.key("dependencies")
    for each in project.get("dependencies", ()):
        manifest.add(each, lines.requirement(each))
    _add_poetry(manifest, tools.get("poetry", {}), lines)
    dynamic = tools.get("setuptools", {}).get("dynamic", {}).get("dependencies", {}).get("file", [])
    for name in [dynamic] if isinstance(dynamic, str) else dynamic:
        RequirementsReader(folder, manifest).follow(name, lines.find(name))
    extras = project.get("optional-dependencies", {})
    manifest.add_tensorflow_extra(
        {name: [(each, lines.requirement(each)) for each in extras[name]] for name in extras}
    )
    for index in (
        *tools.get("poetry", {}).get("source", ()),
        *tools.get("uv", {}).get("index", ()),
    ):
        if url := index.get("url"):
            manifest.indexes.append((lines.find(url), url))
    return _with_lock(folder, manifest)


def _add_poetry(manifest: Manifest, poetry: dict[str, Any], lines: LineFinder) -> None:
    if "dependencies" not in poetry:
        return
    from poetry.core.factory import Factory

    lines.find("tool.poetry.dependencies")
    for name, value in poetry["dependencies"].items():
        place = lines.key(name)
        for each in value if isinstance(value, list) else [value]:
            table = each if isinstance(each, dict) else {"version": each}
            if url := table.get("git") or table.get("url") or table.get("path"):
                manifest.add_address(name, url, place)
            elif not table.get("optional") or name.startswith("tensorflow"):
                text = Factory.create_dependency(name, table).to_pep_508()
                if "||" in text:  # pip has no way to say "or"
                    text = name
                if name == "python":
                    manifest.python = parse(text, place)
                else:
                    manifest.add(text, place)


def read_pipfile(folder: Folder, file: str) -> Manifest:
    text = folder.read(file)
    data, lines, manifest = tomllib.loads(text), LineFinder(file, text), Manifest(file)
    for source in data.get("source", ()):
        if source.get("name") != "pypi":
            manifest.indexes.append((lines.find(source["url"]), source["url"]))
    lines.find("packages")
    for name, value in data.get("packages", {}).items():
        _add_pipenv(manifest, name, value, lines.key(name))
    for key in ("python_version", "python_full_version"):
        if version := data.get("requires", {}).get(key):
            manifest.python = parse(f"python=={version}.*", lines.key(key))
            manifest.installs_python = True  # pipenv looks for that version
    return _with_lock(folder, manifest)


def _add_pipenv(manifest: Manifest, name: str, value: Any, place: Place) -> None:
    table = value if isinstance(value, dict) else {"version": value}
    if table.get("path") == ".":
        manifest.installs_itself = True
    elif url := table.get("git") or table.get("file") or table.get("path"):
        manifest.add_address(name, url, place)
    else:
        version = table.get("version", "*")
        version = "" if version == "*" else f"=={version}" if version[:1].isdigit() else version
        markers = [table["markers"]] if table.get("markers") else []
        markers += [f"{k} {table[k]}" for k in ("sys_platform", "platform_system") if k in table]
        extras = f"[{','.join(table.get('extras', ()))}]"
        condition = " and ".join(f"({marker})" for marker in markers)
        manifest.add(f"{name}{extras}{version}{'; ' if markers else ''}{condition}", place)


def read_lock(folder: Folder, file: str) -> Manifest:
    """A lock that stands alone. Beside its project's file, it only narrows that file."""
    for name, locks in _LOCKS.items():
        beside = posixpath.join(posixpath.dirname(file), name)
        if posixpath.basename(file) in locks and folder.holds(beside):
            return (read_pipfile if name == "Pipfile" else read_pyproject)(folder, beside)
    return _locked(folder, file)


def _with_lock(folder: Folder, manifest: Manifest) -> Manifest:
    for name in _LOCKS.get(posixpath.basename(manifest.file), ()):
        lock = posixpath.join(posixpath.dirname(manifest.file), name)
        if folder.holds(lock):
            try:
                manifest.constraints += [w for w in _locked(folder, lock).wanted if not w.url]
            except ValueError as error:
                manifest.faults.append((Place(lock), f"{lock} cannot be read: {error}"))
            break
    return manifest


def _locked(folder: Folder, file: str) -> Manifest:
    text = folder.read(file)
    lines, manifest = LineFinder(file, text), Manifest(file)
    if file.lower().endswith("pipfile.lock"):
        for name, value in json.loads(text).get("default", {}).items():
            _add_pipenv(manifest, name, value, lines.key(name))
        return manifest
    data = tomllib.loads(text)
    for package in (*data.get("package", ()), *data.get("packages", ())):
        place = lines.find(package["name"], r'^name = "')
        is_local = package.get("source", {}).keys() & {"editable", "virtual", "directory", "git"}
        if "version" in package and not is_local:
            marker = package.get("marker") or package.get("markers")
            markers = [marker] if isinstance(marker, str) else package.get("resolution-markers", ())
            condition = " or ".join(f"({each})" for each in markers)
            pin = f"{package['name']}=={package['version']}"
            if wanted := parse(f"{pin}; {condition}" if condition else pin, place):
                manifest.wanted.append(wanted)
    return manifest
