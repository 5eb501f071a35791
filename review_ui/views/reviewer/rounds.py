"""The page that a reviewer's link opens: the next item of the round."""

from functools import partial

import streamlit as st

from judge.core.task import Assignment, Reveal
from review_ui import session
from review_ui.views.reviewer.choosing import choose, offer_another
from review_ui.views.reviewer.desk import Place, show_desk
from review_ui.widgets.notice import show_notice


def show() -> None:
    if assignments := session.client().assignments():
        show_desk(choose(assignments), partial(_show_finished, assignments))
    elif session.me().role == "owner":
        show_notice("No round is open", "Grade some outputs, then open a round. Its items will appear here.")
    else:
        show_notice("Nothing to review yet", "When the next round opens, this same link will show its first item.")


def _show_finished(assignments: list[Assignment], share: Assignment, place: Place) -> None:
    if share.closed and not share.done:
        show_notice("This round has closed", "When the next round opens, this same link will show its first item.")
    elif not share.done:
        show_notice(
            "Nothing for you in this round",
            "Its items are with other reviewers, are outside your topics and languages, or have no text to show.",
        )
    elif place.reveal:
        show_notice("Thank you", _summary(place.reveal))
    else:
        spent = f" in about {max(1, round(share.seconds / 60))} min" if share.seconds else ""
        show_notice(
            "This round has closed" if share.closed else "You have finished",
            f"You reviewed {share.done} {'item' if share.done == 1 else 'items'}{spent}, and every answer is saved.\n"
            "You can now see where the automatic judge differed from you. Changes that you make after looking are "
            "kept, but do not count when the judge is tested.",
        )
    with st.container(horizontal=True, horizontal_alignment="center"):
        if share.done and share.round_id and (not place.reveal or place.reveal.disputed):
            words = "Look again" if place.reveal else "See where the judge differed"
            if st.button(words, type="primary", shortcut="J"):
                place.start_reveal(session.client().reveal(share.rubric, share.round_id))
                st.rerun()
        offer_another(assignments, share)


def _summary(reveal: Reveal) -> str:
    differences = [each for disputed in reveal.disputed for each in disputed.differences]
    if not reveal.compared:
        return "There is nothing to compare: no question was answered by both you and the judge."
    same = reveal.compared - len(differences)
    words = f"You and the judge gave the same answer to {same} of {reveal.compared} questions."
    if unsettled := sum(each.reviewers_differ for each in differences):
        words += f" On {unsettled} of the rest, reviewers differed too, so the rubric may be unclear."
    return words
