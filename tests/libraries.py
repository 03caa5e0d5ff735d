"""A player's dealings with their library."""

import asyncio
import json


def saved(name="Wick", **changes):
    """A file of the 2d6 engine's."""
    sheet = {"health": 7, "most_health": 7, "skill": 1, "defence": 7}
    return {"schema_version": 1, "name": name, "sheet": sheet, "items": [{"name": "rope", "count": 2}], **changes}


class Owner:
    """One person's library, over HTTP. A refusal is raised, with its words."""

    def __init__(self, host, key):
        self.host, self.key = host, key

    async def call(self, method, path, body=None):
        return _answer(*await self.host.player(method, path, body, self.key))

    async def bring(self, file, replacing=""):
        data = file if isinstance(file, bytes) else json.dumps(file).encode()
        status, answer = await self.host.upload(f"characters?replacing={replacing}", data, self.key)
        return _answer(status, answer)["characters"][0]

    async def approved(self, file):
        return await self.decide(await self.bring(file), "approved")

    async def decide(self, entry, status, comment=""):
        body = {"status": status, "comment": comment}
        return _answer(*await self.host.operator("PUT", f"reviews/{entry['id']}", body))

    async def listed(self):
        return (await self.call("GET", "characters"))["characters"]

    async def answer_all(self):
        draft = await self.call("POST", "draft")
        while not draft["character"]:
            draft = await self.call(
                "POST", "draft/answer", {"step": draft["step"], "option": draft["options"][0]["id"]}
            )
        return draft

    async def note_on(self, entry):
        while (review := _answer(*await self.host.operator("GET", f"reviews/{entry['id']}")))["asking"]:
            await asyncio.sleep(0.01)
        return review["note"]


class Refused(Exception):
    pass


def _answer(status, answer):
    if status >= 400:
        raise Refused(f"{status} {answer['detail'] if isinstance(answer, dict) else answer}")
    return answer
