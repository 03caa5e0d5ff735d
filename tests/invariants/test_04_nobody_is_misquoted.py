import pytest

from tablestage.runtime.kernel.commands import Act
from tests.kernel import refused


@pytest.mark.parametrize(
    ("written", "speech", "accepted"),
    [
        ('"He didn\'t do it," I say', "He didn't do it", True),
        ("He didn't", "He did", False),
        ("He didn't", "He didn", False),
        ("He can’t go", "He can", False),
        ("She is dishonest", "honest", False),
        ("It costs 3.50", "It costs 3", False),
        ("He did it", "he did it", False),
        ("He did it", "He did  it", False),
        ("He did it", "", False),
        ("I say 'I am here'", "I am here", True),
        ("He didn't, but He did", "He did", True),
        ("彼は「こんばんは」と言った", "こんばんは", True),
        ("他说你好吗", "你好", True),
        ("cafe\u0301 noir", "cafe", False),
    ],
)
def test_speech_must_be_cut_from_what_was_written_at_word_boundaries(bench, written, speech, accepted):
    for speaker in ("Kit", "Ada"):
        assert refused(bench.run(Act(actor=bench[speaker], verb="say", text=speech, written=written))) != accepted
