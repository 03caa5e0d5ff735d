"""The two image providers, against a local server."""

import asyncio
import base64
import io
import json
from importlib.resources import files

import pytest
from aiohttp import web
from PIL import Image

from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.gateway.cli.doctor import examine
from tablestage.inference.images import server
from tablestage.inference.images.contract import Context, ImageError, Maturity, negative_prompt
from tablestage.inference.images.painter import Painter
from tests.easels import Easel, eventually, in_base64, link_to, png

STANDARD = Maturity("standard", 1, "No gore.")
WORKFLOW = files("tablestage.inference.images").joinpath("workflow.json").read_text()
BOTH = pytest.mark.parametrize("kind", ["openai", "comfyui"])


@pytest.fixture
async def easel():
    async with Easel().serving() as easel:
        yield easel


@pytest.fixture
def painter(easel, tmp_path):
    def painter(kind="openai", url=None, key=None, **images):
        given = {"image_provider": kind, "image_url": url or easel.url, "image_key": key}
        return Painter(load_settings(data_dir=tmp_path, images={"width": 96, "height": 64} | images, **given))

    return painter


async def paint(painter, prompt="A mill."):
    return await painter.paint(prompt, Context(("spiders",), seed=7), STANDARD)


def opened(data):
    return Image.open(io.BytesIO(data))


@BOTH
async def test_a_picture_comes_back_as_pixels_alone_and_every_call_has_the_key(easel, painter, kind):
    easel.key = "sesame"
    picture = await paint(painter(kind, key="sesame"))
    assert (opened(picture).format, opened(picture).size) == ("JPEG", (96, 64))
    assert opened(picture).getpixel((0, 63))[0] > 200 > opened(picture).getpixel((0, 0))[0]
    assert b"spiders" not in picture
    assert {key for _, _, key in easel.calls} == {"Bearer sesame"}


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/images/generations"])
async def test_openai_is_asked_in_its_own_shape_and_no_barred_topic_is_named(easel, painter, path):
    await paint(painter(url=easel.url + path, model="dall-e-3", extra={"quality": "hd"}))
    prompt = "A mill. Safe for work."
    assert easel.asked == [
        {"model": "dall-e-3", "prompt": prompt, "n": 1, "size": "96x64", "response_format": "b64_json", "quality": "hd"}
    ]


async def test_a_server_that_has_a_negative_prompt_is_given_the_limits_there(easel, painter):
    await paint(painter(avoid_field="negative_prompt"))
    assert easel.asked[0]["negative_prompt"] == "spiders, nudity, sexual content, gore"


async def test_a_model_that_follows_instructions_is_told_the_limits_in_words(easel, painter):
    await paint(painter(avoid_in_words=True))
    assert easel.prompts == ["A mill.\nNo gore.\nDo not show: spiders, nudity, sexual content, gore."]


def test_a_lower_tier_bars_more_and_every_tier_bars_something():
    barred = [set(negative_prompt(Context(), Maturity("", rank, "")).split(", ")) for rank in (-1, 0, 1, 2, 9)]
    assert barred[0] == barred[1] > barred[2] > barred[3] == barred[4] == {"nudity", "sexual content"}


async def test_a_model_that_refuses_a_response_format_is_asked_for_one_only_once(easel, painter):
    easel.takes_format, own = False, painter()
    assert await paint(own) == await paint(own)
    assert len(easel.calls) == 3


async def test_a_link_is_followed_on_the_configured_server(easel, painter):
    easel.files["a.png", "", "output"], view = png(), "/view?filename=a.png&subfolder=&type=output"
    for link in (easel.url + view, view, f"data:image/png;base64,{base64.b64encode(png()).decode()}"):
        easel.script.append(link_to(link))
        assert opened(await paint(painter())).size == (96, 64)


async def test_no_link_or_redirect_leads_to_another_server(easel, painter):
    async with Easel().serving() as other:
        own, there = (each.url.removeprefix("http://") for each in (easel, other))
        links = (
            f"{other.url}/view",
            f"//{there}/view",
            f"http://{own}@{there}/view",
            f"https://{own}/view",
            "http://[",
        )
        for link in links:
            easel.script.append(link_to(link))
            with pytest.raises(ImageError, match="not followed"):
                await paint(painter(key="sesame"))
        for kind in ("openai", "comfyui"):
            easel.script.append(web.Response(status=307, headers={"Location": f"{other.url}/prompt"}))
            with pytest.raises(ImageError, match="redirect"):
                await paint(painter(kind, key="sesame"))
        assert other.calls == []


@BOTH
async def test_a_rejected_key_is_not_repeated_in_the_error(easel, painter, kind):
    easel.key = "right"
    with pytest.raises(ImageError, match=r"401.*Incorrect API key") as raised:
        await paint(painter(kind, key="sesame"))
    assert "sesame" not in str(raised.value)


def blank(side):
    Image.new("1", (side, side)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (lambda: web.Response(text="<html>"), "makes no sense"),
        (lambda: web.Response(text="[" * 100_000), "makes no sense"),
        (lambda: web.json_response({"data": []}), "makes no sense"),
        (lambda: web.json_response({"data": [{}]}), "neither"),
        (lambda: web.json_response({"data": [{"b64_json": "a"}]}), "not base64"),
        (lambda: web.json_response({"error": {"message": "Against the policy."}}, status=400), "Against the policy"),
        (lambda: in_base64(b"<svg onload='alert(1)'/>"), "not a whole"),
        (lambda: in_base64(png()[:-60]), "not a whole"),
        (lambda: in_base64(blank(4097)), "pixels"),
        (lambda: web.Response(body=bytes(server.LARGEST_REPLY + 1)), "over 32 MB"),
    ],
)
async def test_a_bad_answer_is_an_error_that_names_its_cause(easel, painter, answer, complaint):
    easel.script.append(answer())
    with pytest.raises(ImageError, match=complaint):
        await paint(painter())


async def test_a_large_picture_is_scaled_down(painter):
    assert opened(await paint(painter(width=2048, height=64))).size == (1536, 48)


async def test_a_server_that_has_gone_is_an_error(painter):
    async with Easel().serving() as gone:
        pass
    with pytest.raises(ImageError, match="Check image_url"):
        await paint(painter(url=gone.url))


@BOTH
async def test_a_slow_server_is_given_up_on_and_left_with_no_work(easel, painter, kind):
    easel.go.clear()
    with pytest.raises(ImageError, match=r"images\.timeout"):
        await paint(painter(kind, timeout=0.5))
    await eventually(lambda: easel.hung_up or easel.history)
    assert easel.queue == {}


async def test_comfyui_gets_a_whole_workflow_in_which_the_scene_stays_text(easel, painter):
    await paint(painter("comfyui"), 'A "mill" (ruined:9), {seed} embedding:x')
    inputs = {id: node["inputs"] for id, node in easel.prompts[0].items()}
    assert inputs["wanted"]["text"] == r'A "mill" \(ruined:9\), {seed} embedding x Safe for work.'
    assert inputs["unwanted"]["text"].startswith("spiders, nudity, sexual content, gore")
    assert (inputs["sampler"]["seed"], inputs["checkpoint"]["ckpt_name"]) == (7, "first.safetensors")


async def test_a_host_s_workflow_is_read_as_saved_and_needs_no_negative_prompt(easel, painter, tmp_path):
    nodes = json.loads(WORKFLOW.replace("{avoid}", "blur"))
    nodes["9"] = {"class_type": "SaveImage", "inputs": {"images": ["decoder", 0], "filename_prefix": "{tier}"}}
    (file := tmp_path / "own.json").write_text(json.dumps(nodes, indent=1), encoding="utf-8-sig", newline="\r\n")
    await paint(painter("comfyui", workflow=file, model="second.safetensors"))
    assert "spiders" not in json.dumps(easel.prompts)
    assert easel.prompts[0]["9"]["inputs"]["filename_prefix"] == "standard"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("{", "Invalid JSON"),
        ('{"nodes": [], "links": []}', r"Export \(API\)"),
        (WORKFLOW.replace("{prompt}", "a cat"), "has no {prompt}"),
        (None, "can't be read"),
    ],
)
def test_a_workflow_that_can_t_be_used_says_why(painter, tmp_path, text, complaint):
    if text:
        (tmp_path / "own.json").write_text(text)
    with pytest.raises(UserError, match=complaint):
        painter("comfyui", workflow=tmp_path / "own.json")


async def test_comfyui_s_own_errors_are_passed_on(easel, painter):
    with pytest.raises(ImageError, match="ckpt_name: 'missing'"):
        await paint(painter("comfyui", model="missing"))
    easel.script.append(web.json_response({"prompt_id": "../queue"}))
    with pytest.raises(ImageError, match="prompt_id"):
        await paint(painter("comfyui"))
    easel.crash = "CUDA out of memory"
    with pytest.raises(ImageError, match="CUDA out of memory"):
        await paint(painter("comfyui"))


async def test_withdrawing_from_comfyui_never_interrupts_someone_else_s_run(easel, painter):
    easel.queue["theirs"] = {}
    easel.go.clear()
    painting = asyncio.create_task(paint(painter("comfyui")))
    await eventually(lambda: easel.asked)
    painting.cancel()
    await asyncio.wait([painting])
    assert list(easel.queue) == ["theirs"]


@BOTH
async def test_doctor_tries_the_image_server_and_asks_for_no_picture(easel, standin, tmp_path, kind):
    easel.key = "right"

    async def finding(key):
        given = {"image_provider": kind, "image_url": easel.url, "image_key": key, "model_url": standin.url}
        return [each async for each in examine(load_settings(data_dir=tmp_path, **given)) if "image server" in each[1]]

    assert [verdict for verdict, _ in await finding("right")] == ["ok"]
    assert [(verdict, "401" in text) for verdict, text in await finding("wrong")] == [("FAIL", True)]
    assert {method for method, *_ in easel.calls} == {"GET"}
