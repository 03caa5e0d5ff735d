"""Real Chromium. Each player has a context of their own, as on a device of their own."""

import os
import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

WHOLE_CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
# The shell is the same engine, and opens a page for a sixth of the work. It has no microphone.
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium-headless-shell") or WHOLE_CHROMIUM
PATIENCE_MS = 90_000  # Other tests share the cores.
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True, "device_scale_factor": 2}

expect.set_options(timeout=PATIENCE_MS)


class Tab:
    def __init__(self, page):
        self.page, self.story = page, page.locator(".scroller")

    async def click(self, name, role="button"):
        await self.page.get_by_role(role, name=name, exact=True).click()

    async def create(self, name, **fields):
        for label, value in {"Name": name, **fields}.items():
            await self.page.get_by_label(label).first.fill(value)
        await self.click("Take your seat")

    async def type(self, line):
        await self.page.get_by_label("What you say or do").fill(line)
        await self.page.keyboard.press("Enter")

    async def sees(self, text, within=""):
        await expect((self.story.locator(within) if within else self.story).filter(has_text=text).last).to_be_visible()

    async def never_sees(self, text):
        await expect(self.page.locator("body")).not_to_contain_text(text)


class Browser:
    def __init__(self, browser):
        self._browser = browser
        self.complaints = []  # Script errors, and whatever the page's own policy blocked.
        self.requested = []

    async def open(self, link, device=DESKTOP, prepare=None, **options):
        page = await (await self._browser.new_context(**device, **options)).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", lambda said: "Content Security Policy" in said.text and self.complaints.append(said.text))
        page.on("request", lambda request: self.requested.append(request.url))
        if prepare:
            await prepare(page)
        await page.goto(link)
        return Tab(page)


@asynccontextmanager
async def chromium(*arguments, program=CHROMIUM):
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic", *arguments]
        )
        yield (browser := Browser(launched))
        await launched.close()
    assert browser.complaints == []
