"""One server that speaks the OpenAI chat API. Every call streams, so closing it stops the generation.

A call is sent again only while none of its text has been handed on.
"""

import asyncio
import random
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import aiohttp
import structlog
from pydantic import BaseModel

from tablestage.config.settings import Endpoint, Lane
from tablestage.inference.chunks import ChunkReader
from tablestage.inference.complaints import WEB_PAGE, Complaint
from tablestage.inference.connections import authorization, proxy_for
from tablestage.inference.dialect import Dialect
from tablestage.inference.reasoning import ReasoningFilter
from tablestage.inference.requests import Call, ModelError, Request

MOST_WAITS = 3
_COMPLAINT_BYTES = 8000
_LISTING_BYTES = 10_000_000

log = structlog.get_logger()


class _Model(BaseModel):
    id: str


class _Models(BaseModel):
    data: list[_Model] | None  # Ollama's is null until a model is pulled.


@dataclass
class _Attempt:
    body: dict[str, Any]
    shown: bool = False
    reasoned: bool = False


class Server:
    def __init__(self, endpoint: Endpoint, session: aiohttp.ClientSession) -> None:
        self._endpoint = endpoint
        self._session = session
        self._model = endpoint.model
        self._key = endpoint.key.get_secret_value() if endpoint.key else ""
        # A proxy that compresses a stream holds it back.
        self._headers = {"Accept-Encoding": "identity"} | authorization(endpoint.key)
        self._dialect = Dialect()
        self._warned_of_truncation = False

    @cached_property
    def _proxy(self) -> str | None:
        return proxy_for(self._endpoint.url)

    async def model(self) -> str:
        if self._model is None:
            with self._failures():
                async with await self._send("models") as response:
                    listing = await _start_of(response, _LISTING_BYTES)
                if listing.lstrip().startswith(b"<"):
                    raise ModelError("model_nonsense", WEB_PAGE)
                served = _Models.model_validate_json(listing).data or []
            if len(served) != 1:
                mend = "Name one with --model." if served else "Load or pull one."
                raise ModelError("model_refused", f"The model server has {len(served)} models. {mend}")
            self._model = served[0].id
        return self._model

    async def stream(self, request: Request, lane: Lane, call: Call) -> AsyncGenerator[str]:
        """The reply's text, without its reasoning."""
        call.model = await self.model()
        dialect = known = self._dialect
        tried, waits = {dialect}, 0
        with self._failures():
            while True:
                attempt = _Attempt(dialect.body(call.model, request, lane))
                try:
                    async with aclosing(self._texts(attempt, request, call)) as texts:
                        async for text in texts:
                            attempt.shown |= not text.isspace()
                            if attempt.shown and dialect is not known:
                                known = self._learn(dialect)  # Now, because a caller may stop reading early.
                            yield text
                except Complaint as complaint:
                    if attempt.shown:
                        raise
                    if waits < MOST_WAITS and await _waited(complaint.wait(waits), lane, call):
                        waits += 1
                        continue
                    if (dialect := dialect.after(complaint, attempt.body)) in tried:
                        raise
                else:
                    # A call that only warms the cache is always cut off.
                    if not (attempt.reasoned and call.cut_off and lane.max_tokens > 1):
                        return
                    dialect = dialect.after_reasoning()
                    if attempt.shown:
                        self._learn(dialect)
                        return
                    if dialect in tried:
                        mend = f"Raise lanes.{request.lane}.max_tokens, or use a model that doesn't reason."
                        raise ModelError("model_nonsense", f"The model spent its whole reply on reasoning. {mend}")
                tried.add(dialect)

    async def _texts(self, attempt: _Attempt, request: Request, call: Call) -> AsyncGenerator[str]:
        reader, reasoning, held = ChunkReader(call), ReasoningFilter(), ""
        async with await self._send("chat/completions", attempt.body) as response:
            # Whatever has arrived together goes on together, which spares a quick server's reply many hops.
            async for arrived in response.content.iter_any():
                if request.schema:  # Nobody sees JSON live, and only the whole shows where its reasoning ends.
                    held += reader.feed(arrived)
                elif text := reasoning.feed(reader.feed(arrived)):
                    yield text
        held += reader.finish()
        text = held if held.lstrip().startswith("{") else reasoning.feed(held) + reasoning.finish()
        attempt.reasoned = reader.reasoned or reasoning.found
        if reader.from_ollama:
            self._watch_for_truncation(request, call)
        if text:
            yield text

    async def _send(self, path: str, body: dict[str, Any] | None = None) -> aiohttp.ClientResponse:
        method, url = "POST" if body else "GET", f"{self._endpoint.url}/{path}"
        for last in (False, True):
            try:
                # A redirect could carry the prompt to a server that the host never named.
                response = await self._session.request(
                    method, url, json=body, headers=self._headers, proxy=self._proxy, allow_redirects=False
                )
                break
            except (
                aiohttp.ServerDisconnectedError,
                aiohttp.ClientConnectionResetError,
                aiohttp.ClientOSError,
            ) as error:
                # A server may close a kept connection just as it is used again.
                if last or isinstance(error, aiohttp.ClientConnectorError):
                    raise
        if response.headers.get("Server") == "llama.cpp":  # Each open connection takes one of its few threads.
            self._headers["Connection"] = "close"
        if response.status == 200:
            return response
        async with response:
            raise Complaint.of_body(response.status, await _start_of(response, _COMPLAINT_BYTES), response.headers)

    def _learn(self, dialect: Dialect) -> Dialect:
        """Only a change that has worked is kept."""
        log.warning("the model server needs requests in another form", url=self._endpoint.url, form=repr(dialect))
        self._dialect = dialect.lasting()
        return dialect

    def _watch_for_truncation(self, request: Request, call: Call) -> None:
        """Ollama cuts a prompt to fit its context, and says nothing. But every word is at least one token."""
        least = sum(len(chat.content.split()) + 2 for chat in request.messages)
        if call.prompt_tokens and call.prompt_tokens < least and not self._warned_of_truncation:
            self._warned_of_truncation = True
            text = "Ollama seems to have cut a prompt short; raise OLLAMA_CONTEXT_LENGTH"
            log.warning(text, url=self._endpoint.url, tokens_read=call.prompt_tokens, at_least=least)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        url = self._endpoint.url
        try:
            yield
        except Complaint as complaint:
            if complaint.status == 404:  # The server may have been started again with another model.
                self._model = self._endpoint.model
            said = complaint.headers.get("Location", "").partition("?")[0] or complaint.text
            said = said.replace(self._key, "[key]") if self._key else said
            log.warning("the model server refused a call", url=url, status=complaint.status, complaint=said[:2000])
            raise complaint.worded() from None
        except (aiohttp.ClientProxyConnectionError, aiohttp.ClientHttpProxyError, aiohttp.InvalidURL):
            text = f"The proxy does not lead to {url}. Check HTTPS_PROXY or HTTP_PROXY, or list the server in NO_PROXY."
            raise ModelError("model_down", text) from None  # The cause would show the proxy's password.
        except aiohttp.ClientSSLError as error:
            text = f"TLS with {url} failed. Check that it serves https, and name a private authority in SSL_CERT_FILE."
            raise ModelError("model_down", text) from error
        except aiohttp.ClientConnectorError as error:
            text = f"The model server at {url} can't be reached. Start it, or check the address."
            raise ModelError("model_down", text) from error
        except aiohttp.ClientError as error:
            raise ModelError("model_down", "The model server broke off its reply.") from error
        except (ValueError, aiohttp.http.HttpProcessingError) as error:
            raise ModelError("model_nonsense", "The model server's reply is not in the OpenAI format.") from error


async def _waited(seconds: float | None, lane: Lane, call: Call) -> bool:
    """Waits, unless that would leave too little of the lane's time, or its fallback could answer now."""
    if seconds is None or (lane.fallback and not call.used_fallback):
        return False
    if time.time() + seconds > call.started + 0.75 * lane.timeout:
        return False
    await asyncio.sleep(seconds * random.uniform(1, 1.1))  # So that a turn's calls don't all come back at once.
    return True


async def _start_of(response: aiohttp.ClientResponse, most: int) -> bytes:
    try:
        return await response.content.readexactly(most)
    except asyncio.IncompleteReadError as shorter:
        return shorter.partial
