"""The kinds of address that settings hold, each brought to one form."""

import ipaddress
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, SecretStr

HEAD_PORT = 6380


def _api_root(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give an address such as http://127.0.0.1:8000/v1")
    if parts.username or parts.query:
        raise ValueError("the address can't hold a password or a query; put the key in TABLESTAGE_MODEL_KEY")
    root = url.rstrip("/").removesuffix("/chat/completions")
    return root if parts.path.strip("/") else f"{root}/v1"


def _site(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give an address such as https://games.example.org")
    if parts.username or parts.query or parts.fragment:
        raise ValueError("the address can't hold a password, a query or a fragment")
    # As a browser writes an Origin: lower case, and without the scheme's own port.
    netloc = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    return f"{parts.scheme}://{netloc}{parts.path.rstrip('/')}"


def _image_server(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give an address such as http://127.0.0.1:8188")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("the address can't hold a password, a query or a fragment; put the key in image_key")
    return url.rstrip("/").removesuffix("/images/generations")


def _grpc(address: str) -> str:
    parts = urlsplit(address if "://" in address else f"grpc://{address}")
    plain = not (parts.username or parts.query or parts.path.strip("/"))
    if parts.scheme not in ("grpc", "grpcs") or not parts.hostname or not parts.port or not plain:
        raise ValueError("give an address such as 127.0.0.1:50051, or grpcs://rules.example.org:443 for TLS")
    return f"{parts.scheme}://{parts.netloc}"


def _postgres(url: SecretStr) -> SecretStr:
    if not url.get_secret_value().startswith(("postgresql://", "postgres://")):
        raise ValueError("give an address such as postgresql://user:password@127.0.0.1:5432/tablestage")
    return url


def _ip_address(address: str) -> str:
    try:
        return str(ipaddress.ip_address("127.0.0.1" if address == "localhost" else address))
    except ValueError:
        raise ValueError("give an IP address such as 0.0.0.0, and the port with --port") from None


def _head(address: str) -> str:
    parts = urlsplit(f"//{address}")
    try:
        return f"{ipaddress.IPv4Address(parts.hostname)}:{parts.port or HEAD_PORT}"
    except ValueError:
        raise ValueError(f"give the head node's IPv4 address and port, such as 10.0.0.1:{HEAD_PORT}") from None


Site = Annotated[str, AfterValidator(_site)]
Url = Annotated[str, AfterValidator(_api_root)]
GrpcUrl = Annotated[str, AfterValidator(_grpc)]
ImageUrl = Annotated[str, AfterValidator(_image_server)]
StoreUrl = Annotated[SecretStr, AfterValidator(_postgres)]
IpAddress = Annotated[str, AfterValidator(_ip_address)]
HeadAddress = Annotated[str, AfterValidator(_head)]
