"""Gives the site the layout of the repository, so that the same links work in both places.

MkDocs reads only docs/. This makes README.md the home page, and keeps the manual under docs/.
"""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
PUBLISHED = ("*.md", "docs/*.md", "LICENSE", "matrix.yaml", "examples/*.*", "examples/slurm/*")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    theme = [file for file in files if file.src_dir != config.docs_dir]
    paths = [path.relative_to(ROOT) for pattern in PUBLISHED for path in ROOT.glob(pattern)]
    ours = [
        File(str(path), str(ROOT), config.site_dir, config.use_directory_urls) for path in paths
    ]
    return Files([*theme, *ours])
