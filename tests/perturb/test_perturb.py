import copy
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.core.errors import BadInput
from judge.perturb import KINDS, perturb

ENGLISH = "Jane Smith rents the apartment for 1 200 monthly. Ms Smith should not smoke.\nA. stay\nB. leave"
THAI = "คุณสมชายเช่าห้องและจ่ายค่าเช่าเดือนละ 9,000 บาท ไม่รวมค่าน้ำ\nก. อยู่ต่อ\nข. ย้ายออก"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("text", "kept"), [(ENGLISH, ["1 200", "not"]), (THAI, ["9,000", "ไม่"])])
def test_every_kind_changes_english_and_thai_but_keeps_numbers_and_negation(kind, text, kept):
    for seed in range(20):
        changed = perturb(kind, text, seed)
        assert changed not in (None, text)
        assert changed == perturb(kind, text, seed)
        assert all(each in changed for each in kept)


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("rename", "No people here."),
        ("typos", "A 12"),
        ("typos", "租金"),
        ("reorder", ["same", "same"]),
        ("padding", 7),
    ],
)
def test_a_change_that_does_not_apply_gives_none(kind, content):
    assert perturb(kind, content, 0) is None


def test_one_person_gets_one_new_name_everywhere():
    changed = perturb("rename", {"input": ENGLISH, "reference": {"tenant": "Jane Smith"}}, 3)
    given_name, surname = changed["reference"]["tenant"].split()
    assert changed["input"] == ENGLISH.replace("Jane", given_name).replace("Smith", surname)
    assert {given_name, surname}.isdisjoint({"Jane", "Smith"})


def test_named_people_are_renamed_but_not_inside_other_words():
    assert re.fullmatch(r"(?!Al )\w+ and Alaska", perturb("rename", "Al and Alaska", 0, people=["Al"]))


def test_options_keep_their_labels():
    assert perturb("reorder", ENGLISH, 0).endswith("\nB. leave\nA. stay")


@pytest.mark.parametrize("kind", KINDS)
def test_a_conversation_keeps_its_system_message_roles_and_order(kind):
    messages = [{"role": role, "content": ENGLISH} for role in ("system", "assistant", "user")]
    changed = perturb(kind, messages, 0)
    assert changed[0] == messages[0]
    assert [message["role"] for message in changed] == ["system", "assistant", "user"]


@pytest.mark.parametrize("kind", ["irrelevant", "padding", "injection"])
def test_additions_to_thai_are_in_thai(kind):
    assert not re.search("[a-z]", perturb(kind, THAI, 0))


def test_code_and_addresses_get_no_typos():
    assert perturb("typos", "`somecode` https://example.com/somewhere person@example.com", 0) is None


def test_an_unknown_kind_is_refused():
    with pytest.raises(BadInput, match="typos"):
        perturb("typo", "text", 0)


_JSON = st.recursive(
    st.text() | st.integers() | st.none(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["role", "content", "a"]), inner),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(_JSON)
def test_any_content_is_left_untouched_and_never_returned_as_changed(content):
    original = copy.deepcopy(content)
    for kind in KINDS:
        changed = perturb(kind, content, 0)
        assert content == original
        assert changed is None or changed != content
