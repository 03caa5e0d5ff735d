"""The web client and the operator's panel, in real Chromium."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.browsers import CHROMIUM, PHONE, chromium
from tests.listeners import OPERATOR_TOKEN

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH, or in the variable CHROMIUM")

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture
async def browser():
    async with chromium() as browser:
        yield browser


async def guest(browser, host, **options):
    ash = await browser.open(host.site.link(invite=host.invite()), PHONE, **options)
    await ash.click("Join")
    await ash.create("Ash", Mannerisms="tugs an ear")
    await ash.sees("The yard.")
    return ash


async def test_a_table_is_made_in_the_lobby_and_a_friend_is_invited(browser, host):
    own = await browser.open(host.site.link(key=host.key))
    await own.page.get_by_label("Name of the table").fill("Friday night")
    await own.click("Make the table")
    await expect(own.page.get_by_label("Name", exact=True)).to_have_value("Rowan")
    await own.create("Maud")
    await expect(own.page.get_by_role("status")).to_contain_text("already goes by that name")
    await own.create("Isolde")
    await own.sees("The taproom.")
    await own.click("Table")
    await own.click("Invite a player")
    friend = await browser.open(await own.page.get_by_role("textbox", name="Invite a player").input_value(), PHONE)
    await expect(friend.page.get_by_text("drowning, the threat of hanging")).to_be_visible()
    await friend.click("Join")
    await friend.create("Ash")
    await friend.sees("Isolde the assessor")
    await own.click("Back to the lobby", "link")
    await own.page.get_by_role("link", name="Friday night").click()
    await own.sees("Ash joins the party.")
    assert all(url.startswith(host.site.url) for url in browser.requested)


async def test_two_players_talk_click_reword_take_back_and_flag(browser, host, standin):
    kit, ash = await browser.open(host.own_link()), await guest(browser, host)

    standin.will("persona", [held := asyncio.Event(), f'"Mind the {MARKUP} there."'])
    await kit.type(f"Ada, what is {MARKUP}?")
    await expect(ash.page.locator(".status")).to_have_text("Kit's turn: Ada is thinking…")
    held.set()
    await ash.sees(f"Mind the {MARKUP} there.", ".speech")
    assert await ash.story.locator("img, b").count() == await kit.story.locator("img, b").count() == 0

    standin.will("narrate", "Tugging an ear.")
    await ash.click("Scene")
    await ash.page.keyboard.press("Escape")
    await expect(ash.page.locator("#scene")).to_be_hidden()
    await ash.click("Scene")
    await ash.page.locator("summary", has_text="Lantern").click()
    await ash.click("Take: Lantern")
    await ash.sees("read as: take the lantern")
    await kit.sees("Tugging an ear, Ash takes the lantern.")
    await ash.click("Edit this wording")
    await ash.page.get_by_label("Wording", exact=False).last.fill("Ash scoops up the lantern.")
    await ash.click("Save")
    await kit.sees("Ash scoops up the lantern.", ".worded")
    await kit.sees("Ash takes the lantern.", ".plain")

    await ash.click("Take back")
    await kit.click("Agree")
    await kit.never_sees("up the lantern")
    await expect(kit.page.locator("summary", has_text="Lantern")).to_be_visible()

    await ash.type("give a coin")
    await ash.story.get_by_role("button", name="Kit", exact=True).click()
    await expect(kit.page.locator("summary", has_text="6 coins")).to_be_visible()

    standin.will("persona", ['"The eels were squirming. And ', asyncio.Event()])
    await kit.type("Bo, what did you see?")
    await ash.sees("squirming")
    await ash.click("Stop the scene (safety flag)")
    await ash.page.keyboard.press("Enter")
    for tab in (kit, ash):
        await tab.sees("Someone has asked to stop", ".safety")
        await tab.never_sees("squirming")
    await kit.page.reload()
    await kit.sees("A passage was hidden here.")
    await kit.never_sees("squirming")


async def test_a_dropped_connection_misses_nothing_and_a_resent_line_acts_once(browser, host, table):
    sockets, line_is_up = [], asyncio.Event()

    async def through_a_bad_line(page):
        async def route(socket):
            if not line_is_up.is_set():
                await socket.close()
                return
            server = socket.connect_to_server()
            server.on_message(lambda data: socket.send(data) if line_is_up.is_set() else None)
            sockets.append(socket)

        await page.route_web_socket("**/ws?*", route)

    line_is_up.set()
    ash = await guest(browser, host, prepare=through_a_bad_line)
    line_is_up.clear()
    await ash.type("drop a coin")  # It reaches the host, and the acknowledgement is lost.
    await table.until(lambda frame: "puts down" in frame.payload.get("text", ""))
    await sockets[-1].close()
    await expect(ash.page.locator(".status")).to_contain_text("connection dropped")
    await table.play("take the lantern")
    await ash.type("drop the axe")
    line_is_up.set()
    await ash.sees("You put down an axe.")
    told = await ash.story.locator(".event > p").all_text_contents()
    assert told[-3:] == ["You put down a coin.", "Kit takes the lantern.", "You put down an axe."]
    assert table.count("Ash", "coin") == 4


async def test_history_pages_and_searches_by_keyboard(browser, host, table):
    await table.play('"The word is marzipan."', *["*nods*"] * 55)
    kit = await browser.open(host.own_link())
    await kit.sees("The story so far")
    await kit.sees("Kit nods.")
    await kit.page.get_by_role("button", name="Earlier").press("Enter")
    await expect(kit.story.locator(".gesture")).to_have_count(55)
    await kit.page.get_by_role("button", name="Search").press("Enter")
    await kit.page.keyboard.type("MARZIPAN\n")
    await expect(kit.page.locator(".results .speech")).to_contain_text("The word is marzipan.")
    await kit.page.keyboard.press("Escape")


async def test_the_operator_governs_sets_a_password_and_kicks(browser, host, table):
    panel = await browser.open(f"{host.panel.url}/?token={OPERATOR_TOKEN}")
    await panel.click("Security")
    await panel.page.get_by_label("New password").fill("open sesame")
    await panel.click("Set the password")
    await expect(panel.page.get_by_text("It is set.")).to_be_visible()

    ash = await browser.open(host.site.url, PHONE)
    await ash.page.get_by_role("link", name="The Mill").click()
    await ash.page.get_by_label("The table's password").fill("open sesame")
    await ash.click("Join")
    await ash.create("Ash")
    await ash.type("I attack Kit")
    await ash.sees("don't harm or rob each other", ".refusal")

    await panel.click("Campaign")
    await panel.page.get_by_label("Player against player").select_option("pvp_allowed")
    await panel.page.get_by_label("Veils").fill(MARKUP)
    await panel.click("Save")
    await ash.sees(f"the veils ({MARKUP})")
    await ash.type("I attack Kit")
    await ash.sees("You roll", ".roll")
    await panel.click("Audit")
    await expect(panel.page.get_by_role("cell", name="read from the line 'I attack Kit'").first).to_be_visible()

    await panel.click("People")
    await panel.click("Kick Ash")
    await panel.click("Kick")
    await expect(ash.page.get_by_role("alert")).to_have_text("The operator has removed you from this table.")


async def test_two_devices_share_a_question_and_one_s_own_words_can_be_flagged(browser, host, table):
    ash = await table.join("Ash")
    one, other = await browser.open(host.own_link()), await browser.open(host.own_link())
    await one.type("give a coin")
    await other.sees("Who do you give it to")
    await one.story.get_by_role("button", name="Ash", exact=True).press("Enter")
    await expect(one.page.get_by_label("What you say or do")).to_be_focused()
    await other.sees("You give a coin to Ash.")
    await other.type("Ash, you are offal.")
    await other.sees("read as: say to Ash")
    await other.click("Stop the scene (safety flag)")
    await other.click("Stop it now")
    await other.sees("Someone has asked to stop")
    seen = (await ash.history()).text
    assert ("gives a coin" in seen, "offal" in seen) == (True, False)


async def test_a_fight_shows_its_order_and_a_roll_waits_for_the_click(browser, host, table):
    kit, ash = await browser.open(host.own_link()), await guest(browser, host)
    await kit.page.get_by_text("Your sheet").click()
    await expect(kit.page.locator(".character-sheet")).to_contain_text("Defence")  # The 2d6 engine's own word.
    await kit.type("I punch Bo")
    await ash.sees("Kit is rolling Attack, needing 6", ".pending")
    await ash.never_sees("the blow lands")
    await expect(ash.page.locator(".order li")).to_have_count(0)
    await kit.click("Roll Attack, needing 6")
    await ash.sees("Kit rolls Attack", ".roll.won")
    await expect(ash.story.locator(".pending")).to_have_count(0)
    await expect(ash.story.locator(".roll.won .die.d6").first).to_be_visible()
    await expect(ash.page.locator(".order [aria-current]")).to_have_text("You")
    await expect(kit.page.locator(".status")).to_have_text("Ash is to act. You can speak and look.")
    await ash.click("End turn")
    await kit.sees("Round 2: your turn.")
