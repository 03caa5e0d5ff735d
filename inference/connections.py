"""How a model server is reached: over kept connections, and through the host's proxy if it is on the internet."""

import ipaddress
import urllib.request
from urllib.parse import urlsplit

import aiohttp
from pydantic import SecretStr

from tablestage.inference.requests import ModelError

# vLLM and llama.cpp close a connection that has been idle for five seconds.
KEPT_SECONDS = 4
_NEARBY = (".localhost", ".local", ".internal")


def new_session() -> aiohttp.ClientSession:
    """It has no time limit of its own, because each lane has one."""
    connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=KEPT_SECONDS)
    return aiohttp.ClientSession(
        connector=connector, timeout=aiohttp.ClientTimeout(), cookie_jar=aiohttp.DummyCookieJar()
    )


def authorization(key: SecretStr | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}


def proxy_for(url: str) -> str | None:
    """From HTTP_PROXY, HTTPS_PROXY and NO_PROXY. A call to this machine or its network never goes out to a proxy."""
    parts, proxies = urlsplit(url), urllib.request.getproxies_environment()
    proxy = proxies.get(parts.scheme)
    if not proxy or _is_nearby(parts.hostname or "") or urllib.request.proxy_bypass(parts.netloc):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if not proxy.lower().startswith(("http://", "https://")):
        name = f"{parts.scheme.upper()}_PROXY"
        raise ModelError("model_down", f"{name} must name an HTTP proxy. Change it, or list the server in NO_PROXY.")
    return proxy


def _is_nearby(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return "." not in host.rstrip(".") or host.rstrip(".").endswith(_NEARBY)
    return not address.is_global
