"""Reviewers' links, programs' keys, and who changed what."""

import streamlit as st

from judge.core.key import IssuedKey, Key, Role
from review_ui.session import client, me
from review_ui.views.owner.frame import acting, announce, empty_state
from review_ui.widgets.figures import show_table, when
from review_ui.widgets.text import label, show_text

_CHANGES_SHOWN = 100
_ROLES: dict[Role, tuple[str, str, str]] = {
    "reviewer": ("Reviewers", "Invite a reviewer", "A reviewer scores outputs blind, and sees none of these pages."),
    "caller": ("Programs", "Make a key", "A program can grade outputs, and read grades and reports."),
    "owner": ("Owners", "Invite an owner", "An owner can do everything that you can."),
}


def show() -> None:
    keys = client().list_keys()
    *tabs, log = st.tabs([*(title for title, _, _ in _ROLES.values()), "Changes"])
    for tab, role in zip(tabs, _ROLES, strict=True):
        with tab:
            _show_form(role)
            with st.container():
                if issued := st.session_state.pop(f"issued_{role}", None):
                    _show_secret(issued)
                    _warn_of_namesake(issued, keys)
            own = [key for key in keys if key.role == role and not key.revoked_at]
            for key in own:
                _show_key(key)
            if not own:
                empty_state(f"There are none yet. Type a name above and press **{_ROLES[role][1]}**.")
    with log:
        changes = client().changes()[:_CHANGES_SHOWN]
        rows = ([when(each.created_at), each.actor, each.action, each.subject] for each in changes)
        show_table(["When", "Who", "What", ""], rows)


def _show_form(role: Role) -> None:
    _, action, about = _ROLES[role]
    with st.form(f"new-{role}", border=False):
        st.caption(about)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name", key=f"name-{role}").strip()
            tags = languages = ""
            if role == "reviewer":
                tags = st.text_input("Only these tags", placeholder="Any, or: billing, legal")
                languages = st.text_input("Only these languages", placeholder="Any, or: en, th")
            sent = st.form_submit_button(action, type="primary")
    if sent and not name:
        st.error("Type a name first.")
    elif sent:
        with acting():
            issued = client().issue_key(name, role, tags=_listed(tags), languages=_listed(languages))
            st.session_state[f"issued_{role}"] = issued


def _show_secret(issued: IssuedKey) -> None:
    if issued.role == "caller":
        st.success(f"Give {label(issued.name)} these settings. Copy them now: the key is shown only this once.")
        st.code(f"JUDGE_URL={issued.link.partition('/sign-in')[0]}\nJUDGE_API_KEY={issued.secret}", language=None)
        return
    st.success(f"Send this link to {label(issued.name)} alone. Copy it now: it is shown only this once.")
    st.code(issued.link, language=None, wrap_lines=True)
    if issued.link.startswith(("http://127.", "http://localhost", "http://[::1]")):
        st.caption("It opens only on this computer. For other laptops, whoever runs the server sets JUDGE_PUBLIC_URL.")


def _warn_of_namesake(issued: IssuedKey, keys: list[Key]) -> None:
    if issued.role != "caller" and any(key.name == issued.name and key.id != issued.id for key in keys):
        st.warning(
            "This name was invited before, so this link shows and can change the same answers. "
            "If it is for someone else, revoke it and use another name."
        )


def _show_key(key: Key) -> None:
    facts = [f"since {when(key.created_at)}" if key.created_at else "", *key.tags, *key.languages]
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            show_text(key.name)
            show_text(" · ".join(filter(None, facts)), quiet=True)
        if key.id == me().id:
            st.badge("You", color="gray")
            return
        with st.popover("Revoke", key=f"ask-{key.id}"):
            st.caption("It stops working at once. Reviews and grades are kept.")
            if st.button("Yes, revoke", key=f"revoke-{key.id}", type="primary"):
                with acting():
                    announce(f"{client().revoke_key(key.id).name} no longer has access.")


def _listed(written: str) -> list[str]:
    return [entry for part in written.split(",") if (entry := part.strip())]
