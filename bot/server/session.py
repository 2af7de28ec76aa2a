"""The HTTP session for calls to GitHub."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp


def open_session(api_url: str) -> aiohttp.ClientSession:
    # Not `trust_env`: with it, a line for GitHub in the operator's ~/.netrc would make every call fail.
    api = urlsplit(api_url)
    proxy = None if proxy_bypass(api.netloc) else getproxies().get(api.scheme)
    if proxy and "://" not in proxy:
        proxy = f"http://{proxy}"
    return aiohttp.ClientSession(proxy=proxy, cookie_jar=aiohttp.DummyCookieJar())
