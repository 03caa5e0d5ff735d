"""Where players find this host: its links, and the pages that may talk to it."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import quote, urlencode, urlsplit

from tablestage.config.errors import UserError
from tablestage.config.settings import Gateway, System


@dataclass(frozen=True)
class Site:
    listen: str
    port: int
    public_url: str | None = None

    @classmethod
    def of(cls, settings: System, port: int) -> "Site":
        if ipaddress.ip_address(settings.listen).is_unspecified and not settings.public_url:
            raise UserError(
                f"Listening on {settings.listen}, the host can't tell which address to put in links. "
                f"Give it with --public-url, such as http://192.168.1.20:{port}."
            )
        return cls(settings.listen, port, settings.public_url)

    def at(self, gateway: Gateway) -> "Site":
        return Site(gateway.listen or gateway.node or self.listen, gateway.port, self.public_url)

    @property
    def local_url(self) -> str:
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.listen, self.listen)
        return f"http://{f'[{address}]' if ':' in address else address}:{self.port}"

    @property
    def url(self) -> str:
        return self.public_url or self.local_url

    def link(self, *, local: bool = False, **fields: str) -> str:
        """What is secret goes in the fragment, which a browser sends to no server or proxy."""
        return f"{self.local_url if local else self.url}/#{urlencode(fields, quote_via=quote)}"

    def allows(self, origin: str | None) -> bool:
        """Only a browser sends an Origin, and only a browser can be tricked into connecting."""
        own = [self.url, self.local_url, self.local_url.replace("127.0.0.1", "localhost")]
        return origin is None or origin in (
            f"{(parts := urlsplit(url)).scheme}://{parts.netloc}".removesuffix(":80") for url in own
        )
