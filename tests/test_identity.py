import asyncio
import base64
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from aiohttp import web

from tablestage.gateway.client import Client
from tablestage.proto import messages as m
from tests.listeners import frame, line, listening, until
from tests.table import WORLD


async def first(socket):
    return (await until(socket, None))[0]["payload"]


async def test_an_invite_shows_its_warnings_then_admits_and_the_character_follows_to_another_device(host, table):
    await table.govern(content_warnings=["flour dust"])
    assert (await host.player("POST", "preview", {"invite": host.invite()}))[1]["card"]["content_warnings"] == [
        "flour dust"
    ]
    key = await host.admitted()
    async with host.socket(key) as socket:
        assert (await first(socket))["character"] is None
        await socket.send(line("wait"))
        assert (await first(socket))["code"] == "no_character"
        await socket.send(frame("character.create", name="Ash"))
        assert (await until(socket, "system.welcome"))[-1]["payload"]["character"] == "Ash"
    link = (await host.player("POST", "device-link", key=key))[1]["link"]
    assert (await anext(Client(f"{link}&table={WORLD}").frames())).payload["character"] == "Ash"
    assert key.encode() not in host.roster.path.read_bytes()


async def test_an_invite_can_run_out_expire_and_be_revoked(host):
    async def status(code):
        return (await host.player("POST", "sign-in/invite", {"invite": code}))[0]

    once, brief, revoked = [
        (await host.operator("POST", "worlds/test/invites", body))[1]["code"]
        for body in ({"uses": 1}, {"hours": 1e-9}, {})
    ]
    assert [await status(code) for code in (once, once, brief, revoked, "")] == [200, 403, 403, 200, 403]
    await host.operator("DELETE", f"worlds/test/invites/{revoked}")
    assert await status(revoked) == 403


async def test_a_password_is_hashed_and_its_attempts_are_limited(host):
    async def status(password):
        return (await host.player("POST", "sign-in/password", {"table": WORLD, "password": password}))[0]

    assert await status("") == 403
    await host.operator("PUT", "worlds/test/password", {"password": "sésame ouvre"})
    assert "sésame".encode() not in host.roster.path.read_bytes()
    client = Client(host.site.link(table=WORLD), password="sésame ouvre", character=m.CreateCharacter(name="Ash"))
    assert (await anext(client.frames())).payload["character"] == "Ash"
    assert await asyncio.gather(*(status("guess") for _ in range(8))) == [403] * 8
    assert await status("sésame ouvre") == 429


async def test_only_those_allowed_make_tables_and_a_key_opens_only_its_own(host):
    key, new = await host.admitted(), {"pack": "dark-light", "name": "Friday night"}
    assert [(await host.player("POST", "tables", new, who))[0] for who in (None, key)] == [401, 403]
    assert (await host.player("POST", "tables/test/invites", {}, key))[0] == 403
    assert (await host.player("POST", "tables", new | {"pack": "../packs/dark-light"}, host.key))[0] == 404
    assert (await host.player("POST", "tables", new | {"name": "../up"}, host.key))[0] == 409
    assert [(await host.player("POST", "tables", new, host.key))[0] for _ in range(2)] == [200, 409]

    async with host.socket(key, table="Friday%20night") as socket:
        assert (await first(socket))["code"] == "bad_token"
    assert (await host.player("GET", "tables/Friday night/story", key=key))[0] == 403
    assert [each["table"] for each in (await host.player("GET", "lobby", key=key))[1]["tables"]] == [WORLD]

    await host.operator("PATCH", f"worlds/test/people/{host.roster.holder(key).id}", {"may_host": True})
    assert (await host.player("POST", "tables", new | {"name": "Theirs"}, key))[0] == 200
    assert (await host.player("POST", "tables/Friday night/invites", {}, key))[0] == 403


async def test_a_spectator_reads_and_flags_but_cannot_act(host, table):
    async with host.socket(await host.admitted("spectator")) as socket:
        assert (await first(socket))["role"] == "spectator"
        for sent in (line("wait"), frame("character.create", name="Ash")):
            await socket.send(sent)
            assert (await until(socket, "system.error"))[-1]["payload"]["code"] == "spectator"
        await table.play("take the lantern")
        assert (await until(socket, "narrative.event"))[-1]["payload"]["text"] == "Kit takes the lantern."
        await socket.send(frame("safety.flag"))
        await until(socket, "safety.interrupted")
    assert "lantern" not in (await table.history("take")).text


@pytest.fixture
async def discord():
    """Follows Discord's OAuth2 page: a form-encoded token request with HTTP Basic, and a bearer token for the user."""
    granted = {}

    async def authorize(request):
        query = request.query
        assert (query["client_id"], query["response_type"], query["scope"]) == ("123", "code", "identify")
        granted["the-code"] = query["redirect_uri"]
        raise web.HTTPFound(f"{query['redirect_uri']}?{urlencode({'code': 'the-code', 'state': query['state']})}")

    async def token(request):
        if request.content_type != "application/x-www-form-urlencoded":
            return web.json_response({"error": "invalid_request"}, status=400)
        if request.headers.get("Authorization") != f"Basic {base64.b64encode(b'123:hush').decode()}":
            return web.json_response({"error": "invalid_client"}, status=401)
        form = await request.post()
        if form["grant_type"] != "authorization_code" or granted.pop(form["code"], None) != form["redirect_uri"]:
            return web.json_response({"error": "invalid_grant"}, status=400)
        return web.json_response(
            {
                "access_token": "at",
                "token_type": "Bearer",
                "expires_in": 604800,
                "refresh_token": "rt",
                "scope": "identify",
            }
        )

    async def me(request):
        if request.headers.get("Authorization") != "Bearer at":
            return web.json_response({"message": "401: Unauthorized", "code": 0}, status=401)
        return web.json_response({"id": "42", "username": "someone", "global_name": None, "avatar": None})

    app = web.Application()
    app.add_routes(
        [
            web.get("/oauth2/authorize", authorize),
            web.post("/api/oauth2/token", token),
            web.get("/api/v10/users/@me", me),
        ]
    )
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield {"client_id": 123, "client_secret": "hush", "url": f"http://127.0.0.1:{runner.addresses[0][1]}"}
    await runner.cleanup()


class TestDiscord:
    @pytest.fixture
    def overrides(self, discord):
        return {"discord": discord}

    async def sign_in(self, host, key=None, change=lambda callback: callback):
        url = (await host.player("POST", "sign-in/discord", {}, key))[1]["redirect"]
        for step in (change, str):
            async with host.http.get(url, allow_redirects=False) as response:
                url = step(response.headers["Location"])
        return dict(parse_qsl(urlsplit(url).fragment))

    async def test_an_account_takes_over_its_owner_s_seats_on_every_device(self, host):
        key = await host.admitted()
        await self.sign_in(host, key)
        lobby = (await host.player("GET", "lobby", key=(await self.sign_in(host))["key"]))[1]
        assert lobby["person"] == {"name": "someone", "may_host": False, "has_account": True}
        assert [each["table"] for each in lobby["tables"]] == [WORLD]

    async def test_an_account_alone_opens_no_table(self, host):
        async with host.socket((await self.sign_in(host))["key"]) as socket:
            assert (await first(socket))["code"] == "bad_token"

    @pytest.mark.parametrize(
        ("old", "new", "failed"),
        [
            ("state=", "state=x", "expired"),
            ("code=the", "code=a", "unconfirmed"),
            ("code=the-code", "error=access_denied", "declined"),
        ],
    )
    async def test_a_bad_answer_signs_nobody_in(self, host, old, new, failed):
        assert await self.sign_in(host, change=lambda callback: callback.replace(old, new)) == {"failed": failed}

    async def test_an_answer_in_another_browser_signs_nobody_in(self, host):
        assert await self.sign_in(host, change=lambda callback: host.http.cookie_jar.clear() or callback) == {
            "failed": "expired"
        }

    async def test_the_public_address_governs_the_redirect_invites_and_origins(self, table):
        table.settings = table.settings.model_copy(update={"public_url": "https://games.example/rpg"})
        async with listening(table) as host:
            redirect = (await host.player("POST", "sign-in/discord", {}))[1]["redirect"]
            assert dict(parse_qsl(redirect))["redirect_uri"] == "https://games.example/rpg/api/sign-in/discord/callback"
            invite = await host.player("POST", "tables/test/invites", {}, host.key, Origin="https://games.example")
            assert invite[1]["link"].startswith("https://games.example/rpg/#invite=")
            assert (await host.player("GET", "lobby", Origin="http://games.example"))[0] == 403
