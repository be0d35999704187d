"""Asks an index for the size of files that an installer chose. pip and uv do not report it."""

import ssl
from base64 import b64encode
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from urllib.parse import unquote, urlsplit
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

from tfdoctor.fix.dry_run.running import SECONDS_FOR_AN_INDEX

_AT_ONCE = 8


class Sizes:
    def __init__(self, variables: Mapping[str, str], prefix: str) -> None:
        """`prefix` starts the names of this installer's variables."""
        self._settings = {
            name.removeprefix(prefix): value
            for name, value in variables.items()
            if name.startswith(prefix)
        }

    def of_all(self, urls: Iterable[str | None]) -> list[int | None]:
        """Ends at the first unknown size, so that a silent server is waited for only once."""
        pool, sizes = ThreadPoolExecutor(_AT_ONCE), []
        try:
            for size in pool.map(self.of, urls):
                sizes.append(size)
                if size is None:
                    break
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return sizes

    def of(self, url: str | None) -> int | None:
        if url is None:
            return None
        proxy, certificates = self._settings.get("PROXY"), self._settings.get("CERT")
        try:
            opener = build_opener(
                ProxyHandler({"http": proxy, "https": proxy} if proxy else None),
                HTTPSHandler(context=ssl.create_default_context(cafile=certificates)),
            )
            request = Request(url, method="HEAD")
            if login := self._login_for(url):  # a redirect to another host must not get it
                request.add_unredirected_header("Authorization", f"Basic {login}")
            with opener.open(request, timeout=SECONDS_FOR_AN_INDEX) as response:
                length = response.headers.get("Content-Length", "")
                return int(length) if length.isdecimal() else None
        except (OSError, ValueError, HTTPException):
            return None

    def _login_for(self, url: str) -> str | None:
        """The name and password in the address of an index on the very same server."""
        file = urlsplit(url)
        for word in " ".join(self._settings.values()).split():
            before, _, rest = word.partition(f"{file.scheme}://")
            login, _, server = rest.partition("/")[0].rpartition("@")
            if login and server == file.netloc and (not before or before.endswith("=")):
                name, _, password = login.partition(":")
                return b64encode(unquote(f"{name}:{password}").encode()).decode()
        return None
