"""mamba has no setting that makes it give up soon on a silent channel, so it is asked first."""

import re
import ssl
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import msgspec

from tfdoctor.fix.dry_run.running import SECONDS_FOR_AN_INDEX, QuietRunner


class _Routes(msgspec.Struct):
    channel_alias: str
    custom_channels: dict[str, object] = {}
    mirrored_channels: dict[str, object] = {}
    proxy_servers: dict[str, object] = {}


def is_silent(mamba: str, channel: str, runner: QuietRunner) -> bool:
    """False also where mamba may reach the channel in a way that is not known here."""
    ask = [mamba, "config", "list", *_Routes.__struct_fields__, "--all", "--json"]
    try:
        routes = msgspec.json.decode(runner.finish(ask, None, False).printed, type=_Routes)
    except msgspec.DecodeError:
        return False
    if routes.proxy_servers or channel in (
        "defaults",
        *routes.custom_channels,
        *routes.mirrored_channels,
    ):
        return False
    server = re.match(r"(https?://)(?:[^/]*@)?([^/]+)", routes.channel_alias)
    if server is None:
        return False
    try:
        url = f"{server[1]}{server[2]}/{channel}/noarch/repodata.json"
        urlopen(Request(url, method="HEAD"), timeout=SECONDS_FOR_AN_INDEX).close()
    except (HTTPError, HTTPException, ValueError):  # any reply will do
        return False
    except OSError as error:
        return not isinstance(getattr(error, "reason", None), ssl.SSLError)
    return False
