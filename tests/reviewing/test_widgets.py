from html.parser import HTMLParser

import pytest

from judge.core.item import ItemText
from review_ui.widgets.item import item_html

MARKUP = '<img src="a.png"></div>'


class Parsed(HTMLParser):
    def __init__(self, **fields):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(item_html(ItemText(**fields)))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append(text)


@pytest.mark.parametrize(
    "content",
    [
        MARKUP,
        f"```html\n{MARKUP}",
        {MARKUP: [MARKUP]},
        [MARKUP, {"text": MARKUP, MARKUP: MARKUP}],
        [{"role": MARKUP, "content": [{"type": "text", "text": MARKUP}, {"type": "tool_use", "name": MARKUP}]}],
        {"content": None, "tool_calls": [{"function": {"name": MARKUP, "arguments": MARKUP}}, MARKUP]},
    ],
)
def test_markup_is_text_in_every_shape_of_content(content):
    shown = Parsed(output=content)
    assert "img" not in shown.tags
    assert any("<img src=" in text for text in shown.texts)


def test_a_conversation_is_shown_turn_by_turn_with_its_tool_calls():
    call = {"id": "1", "function": {"name": "find_order", "arguments": '{"id": 42}'}}
    turns = [{"role": "user", "content": "สวัสดี"}, {"role": "assistant", "content": None, "tool_calls": [call]}]
    assert Parsed(input=turns, output="").texts == [
        *("Input", "user", "สวัสดี", "assistant", "Calls the tool ", "find_order", '{"id": 42}'),
        *("Output", "(empty)"),
    ]


def test_code_keeps_its_fence_and_indentation():
    code = "```python\nif a < b:\n    pass\n```"
    assert Parsed(output=f"Try:\n{code}\nDone.").texts == ["Output", "Try:", code, "Done."]
