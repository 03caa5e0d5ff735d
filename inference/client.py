"""One server that speaks the OpenAI chat API. Every call streams, so closing it stops the generation."""

import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any

import aiohttp
import structlog
from pydantic import BaseModel, JsonValue

from tablestage.config.settings import Endpoint, Lane
from tablestage.inference.requests import Call, Chat, ModelError, Request

MAX_REPLY_CHARACTERS = 100_000

log = structlog.get_logger()


class _Delta(BaseModel):
    # Reasoning arrives in other fields (`reasoning_content`, `reasoning`), which are never read.
    content: str | None = None


class _Choice(BaseModel):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Cached(BaseModel):
    cached_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _Cached | None = None


class _Chunk(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: JsonValue = None


class _Model(BaseModel):
    id: str


class _Models(BaseModel):
    data: list[_Model]


class Server:
    def __init__(self, endpoint: Endpoint, session: aiohttp.ClientSession) -> None:
        self._endpoint = endpoint
        self._session = session
        self._model = endpoint.model
        self._headers = {"Authorization": f"Bearer {endpoint.key.get_secret_value()}"} if endpoint.key else {}
        # Learned from the server's first refusal.
        self._takes_schemas = True
        self._length_field = "max_tokens"

    async def model(self) -> str:
        if self._model is None:
            with self._failures():
                url = f"{self._endpoint.url}/models"
                async with self._session.get(url, headers=self._headers, allow_redirects=False) as response:
                    if response.status != 200:
                        raise self._refusal(response.status, "")
                    served = _Models.model_validate_json(await response.read()).data
            if len(served) != 1:
                raise ModelError("model_refused", f"The model server has {len(served)} models. Name one with --model.")
            self._model = served[0].id
        return self._model

    async def stream(self, request: Request, lane: Lane, call: Call) -> AsyncGenerator[str]:
        with self._failures():
            call.model = await self.model()
            async with await self._post(request, lane) as response:
                unread = b""
                # Whatever has arrived together goes on together, which spares a quick server's reply many hops.
                async for arrived in response.content.iter_any():
                    *lines, unread = (unread + arrived).split(b"\n")
                    before = len(call.reply)
                    for line in lines:
                        call.complete |= line.startswith(b"data:") and self._read(line[5:].strip(), call)
                    if len(call.reply) + len(unread) > MAX_REPLY_CHARACTERS:
                        raise ModelError("model_nonsense", "The model server's reply did not end.")
                    if text := call.reply[before:]:
                        yield text
                if not call.complete:
                    raise ModelError("model_nonsense", "The model server sent no complete reply in the OpenAI format.")

    def _read(self, data: bytes, call: Call) -> bool:
        """Adds one event of the stream to the call. Whether it says that the reply is complete."""
        if data == b"[DONE]":
            return True
        chunk = _Chunk.model_validate_json(data)
        if chunk.error:
            raise self._refusal(500, json.dumps(chunk.error))
        if usage := chunk.usage:
            call.prompt_tokens, call.output_tokens = usage.prompt_tokens, usage.completion_tokens
            call.cached_tokens = (usage.prompt_tokens_details or _Cached()).cached_tokens
        for choice in chunk.choices or ():
            call.cut_off |= choice.finish_reason == "length"
            call.reply += (choice.delta and choice.delta.content) or ""
        return any(choice.finish_reason for choice in chunk.choices or ())

    async def _post(self, request: Request, lane: Lane) -> aiohttp.ClientResponse:
        url = f"{self._endpoint.url}/chat/completions"
        while True:
            body = await self._body(request, lane)
            # A redirect could carry the prompt to a server that the host never named.
            response = await self._session.post(url, json=body, headers=self._headers, allow_redirects=False)
            if response.status == 200:
                return response
            async with response:
                complaint = (await response.content.read(2000)).decode(errors="replace")
            rejected = response.status in (400, 422, 500, 501)
            if rejected and "max_tokens" in body and "max_completion_tokens" in complaint:
                self._length_field = "max_completion_tokens"
            elif rejected and "response_format" in body and ("response_format" in complaint or "schema" in complaint):
                log.warning("the server takes no JSON schemas; replies are validated instead", url=self._endpoint.url)
                self._takes_schemas = False
            else:
                raise self._refusal(response.status, complaint)

    async def _body(self, request: Request, lane: Lane) -> dict[str, Any]:
        messages = list(request.messages)
        body: dict[str, Any] = {
            "model": await self.model(),
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": lane.temperature,
            "top_p": lane.top_p,
            "seed": request.seed,
            self._length_field: lane.max_tokens,
        }
        if request.schema and self._takes_schemas:
            schema = {"name": request.lane, "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif request.schema:
            demand = f"\n\nAnswer with JSON alone, to this schema: {json.dumps(request.schema)}"
            messages[-1] = Chat("user", messages[-1].content + demand)
        # Servers read chat control tokens such as <|im_end|> wherever they stand, a player's line included.
        body["messages"] = [{"role": chat.role, "content": chat.content.replace("<|", "< |")} for chat in messages]
        return body | lane.extra

    def _refusal(self, status: int, complaint: str) -> ModelError:
        if self._endpoint.key:
            complaint = complaint.replace(self._endpoint.key.get_secret_value(), "[key]")
        log.warning("the model server refused a call", url=self._endpoint.url, status=status, complaint=complaint)
        mend = {
            401: "Check the key (TABLESTAGE_MODEL_KEY).",
            403: "Check the key (TABLESTAGE_MODEL_KEY).",
            404: "Check the address and the model's name.",
            429: "It is over its rate limit; try again shortly.",
            503: "It is starting or busy; try again shortly.",
        }.get(status, "The host's log has its reason.")
        return ModelError("model_refused", f"The model server answered with HTTP {status}. {mend}")

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except aiohttp.ClientConnectorError as error:
            text = f"The model server at {self._endpoint.url} can't be reached. Start it, or check the address."
            raise ModelError("model_down", text) from error
        except aiohttp.ClientError as error:
            raise ModelError("model_down", "The model server broke off its reply.") from error
        except (ValueError, aiohttp.http.HttpProcessingError) as error:
            raise ModelError("model_nonsense", "The model server's reply is not in the OpenAI format.") from error
