import pytest

from judge.core.item import Item
from judge.language import detect_language, language_name, normalise_language

ENGLISH = "Your refund was sent this morning, and it should reach your account within five working days."
THAI = "เราได้คืนเงินให้คุณแล้ว และจะเข้าบัญชีภายในห้าวันทำการ"


@pytest.mark.parametrize(
    ("output", "language"),
    [
        (ENGLISH, "en"),
        (THAI, "th"),
        ("Su reembolso se envió esta mañana y llegará a su cuenta en cinco días.", "es"),
        ("您的退款已处理，请稍后查看。您的退款已處理，請稍後查看。", "zh"),
        ("ההחזר שלך נשלח הבוקר ויגיע לחשבונך תוך חמישה ימים", "he"),
        (f"{ENGLISH} {THAI}", "mixed"),
        (f"{THAI} PayPal", "th"),
        (f"{THAI} https://example.com/help/where-is-my-refund-and-when-will-it-reach-my-account", "th"),
        (f"{THAI}\n```python\n# {ENGLISH}\n```", "th"),
        ({"the message that we send to the customer about the refund": THAI}, "th"),
        ([{"role": "assistant", "content": [{"type": "text", "text": "สวัสดีครับ"}]}], "th"),
        (f"\x00\x1b\x85\ufffe{ENGLISH}\t\r\n<b", "en"),
        ("", None),
        ("42 👍", None),
        ({"total": 42}, None),
    ],
)
def test_the_language_is_that_of_the_outputs_prose(output, language):
    assert detect_language(Item(output=output)) == language


def test_the_input_decides_only_when_the_output_cannot():
    assert detect_language(Item(input=THAI, output="42")) == "th"
    assert detect_language(Item(input=ENGLISH, context=ENGLISH * 9, output=THAI)) == "th"


def test_a_pair_in_two_languages_is_mixed():
    assert detect_language(Item(output=ENGLISH, output_b=THAI)) == "mixed"


def test_no_character_makes_detection_raise():
    characters = [chr(code) for code in [*range(0xD800), *range(0xE000, 0x20000), 0x10FFFF]]
    for start in range(0, len(characters), 4000):
        found = detect_language(Item(output="".join(characters[start : start + 4000])))
        assert found is None or found == normalise_language(found)


@pytest.mark.parametrize(
    ("written", "code"),
    [("en-US", "en"), ("EN", "en"), (" English", "en"), ("pt_BR", "pt"), ("iw", "he"), ("Mixed", "mixed")],
)
def test_a_language_has_one_spelling(written, code):
    assert normalise_language(written) == code


def test_languages_are_named_in_sentences():
    assert [language_name(code) for code in ("th", "zh", "elvish")] == ["Thai", "Chinese", "elvish"]
