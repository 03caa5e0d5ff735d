"""The statistics, the report and the tables' documentation."""

import random
import re

import pytest

from tablestage.runtime.batches.comparing import BUILT_IN, Measure, comparisons, means
from tablestage.runtime.batches.database import ALL_TABLES, columns_of
from tablestage.runtime.batches.manifest import Variant
from tablestage.runtime.batches.plots import Axis
from tablestage.runtime.batches.statistics import difference_of, mean_of, t_critical
from tests.batches import scripted, simulated
from tests.browsers import CHROMIUM, PHONE, chromium
from tests.hosts import ROOT


@pytest.mark.parametrize(("freedom", "tabled"), [(1, 12.706), (2, 4.303), (5, 2.571), (30, 2.042), (1000, 1.962)])
def test_students_t_is_as_tabled(freedom, tabled):
    assert t_critical(freedom) == pytest.approx(tabled, abs=5e-4)


def test_pairing_finds_a_small_effect_under_large_differences_between_seeds():
    chance, covered, found = random.Random(1), 0, 0
    for _ in range(1000):
        bases = [chance.gauss(0, 50) for _ in range(8)]
        estimate = difference_of([(base + chance.gauss(2, 1), base) for base in bases])
        covered, found = covered + (estimate.low < 2 < estimate.high), found + (estimate.low > 0)
    assert 930 < covered < 970 and found > 950


def test_a_few_equal_results_are_not_called_certain():
    assert mean_of([0] * 10, share=True).high == pytest.approx(0.2775, abs=1e-4)
    assert difference_of([(1, 0)] * 2, share=True).low < 0 < difference_of([(1, 0)] * 10, share=True).low
    assert mean_of([3]).low is None


def test_an_interval_ends_where_its_measure_must():
    variants = [Variant.model_construct(condition=id, varied={"player": id}) for id in "ab"]
    values = {"a": (0, 0.9), "b": (0.8, 0)}
    measures = [
        Measure(condition=id, seed=seed, measure=name, value=value)
        for name in ("refusal_rate", "seconds_a_turn", "mine")
        for id in values
        for seed, value in enumerate(values[id])
    ]
    rate, seconds, own = ((each.low, each.high) for each in means(measures) if each.condition == "a")
    assert (rate, seconds, own) == ((0, 1), (0, own[1]), pytest.approx((-5.268, 6.168), abs=1e-3))
    rate, seconds, own = ((each.low, each.high) for each in comparisons(measures, variants))
    assert (rate, seconds, own[0] < -1) == ((-1, 1), own, True)


@pytest.mark.parametrize("values", [[0], [5, 5], [-0.003, 0.0001], [0, 1], [1e9, 3e9], [0.1 + 0.2, 0.3]])
def test_an_axis_holds_its_values(values):
    axis = Axis.over(values)
    assert axis.low <= min(values) + 1e-12 and max(values) <= axis.high + 1e-12 and 2 <= len(axis.ticks) <= 7


async def test_conditions_are_compared_where_one_key_differs(settings, tmp_path):
    sweep = {"player": [scripted("up"), scripted("look")], "settings.play.narration": [True, False]}
    batch = await simulated(settings, tmp_path / "out", sweep=sweep)
    rows = batch.query("SELECT condition, baseline, difference FROM comparisons WHERE measure = 'model_calls_a_turn'")
    assert {tuple(row.values()) for row in rows} == {
        ("c2", "c1", -1),
        ("c3", "c1", -1),
        ("c4", "c2", 0),
        ("c4", "c3", 0),
    }


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
async def test_the_report_needs_nothing_else_and_everyones_words_stay_text(settings, standin, tmp_path):
    markup = "<img src=x> & <b>bold<b>"

    def metric(session):
        return {markup: session.summary.seed}

    standin.will("persona", f'"I like {markup} too. So does my aunt."')
    sweep = {"player": [scripted(f'"Ada, {markup}"') | {"name": markup}, "random"]}
    batch = await simulated(settings, tmp_path / "out", name=markup, sweep=sweep, metrics=[metric], concurrency=1)
    async with chromium() as browser:
        page = (await browser.open(batch.report.as_uri(), PHONE)).page
        await page.locator("#c1-s0 summary").click()
        assert f"I like {markup} too. So does my aunt." in await page.locator("#c1-s0").inner_text()
        assert await page.locator("h1").inner_text() == markup
        assert await page.locator("img, b, script").count() == 0
        assert await page.get_by_role("img", name=f"{markup}, paired differences").is_visible()
        assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
        assert browser.requested == [batch.report.as_uri()]


def test_the_docs_name_every_table_column_and_measure():
    docs = (ROOT / "docs/research.md").read_text()
    for table in ALL_TABLES:
        (row,) = re.findall(rf"^\| `{table}` \|.*", docs.partition("## Tables")[2], re.MULTILINE)
        assert columns_of(table).keys() - {"session", "position"} <= set(re.findall(r"`(\w+)`", row)), table
    assert all(f"`{measure}`" in docs for measure in BUILT_IN)
