"""The operator's corrections, in real Chromium."""

import pytest
from playwright.async_api import expect

from tests.browsers import CHROMIUM, chromium
from tests.listeners import OPERATOR_TOKEN

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH, or in the variable CHROMIUM")

MARKUP = "<b>The wheel</b> is whole."


async def test_the_operator_corrects_a_fact_an_inventory_and_a_persona(host, table):
    async with chromium() as browser:
        panel = await browser.open(f"{host.panel.url}/?token={OPERATOR_TOKEN}")
        await panel.click("Corrections")
        for button, fields, shown in [
            ("Correct the fact: The wheel broke on Monday.", {"text": MARKUP}, MARKUP),
            ("Correct what is with Bo", {"goods": "coin", "count": "17"}, "coin × 17"),
            ("Correct Ada", {"character": "You are gentle."}, "You are gentle."),
        ]:
            await panel.click(button)
            for name, value in fields.items():
                await panel.page.locator(f"dialog[open] [name={name}]").fill(value)
            await panel.click("Save")
            await expect(panel.page.locator("dialog[open]")).to_have_count(0)
            await expect(panel.page.locator("td").filter(has_text=shown)).to_be_visible()
    assert MARKUP in [each.text for each in table.state.facts.values()]
    assert (table.count("Bo", "coin"), table.thing("Ada").personality.character) == (17, "You are gentle.")
