import click

from judge.cli.options import open_client
lazy from judge.cli.terminal import say, table
lazy from judge.core.key import Role


@click.group()
def key() -> None:
    """Invite reviewers and give programs access."""


@key.command()
@click.argument("name")
@click.option("--role", type=click.Choice(["reviewer", "caller", "owner"]), default="reviewer", show_default=True)
@click.option("--tag", "tags", multiple=True, help="Route items with such a tag to this reviewer.")
@click.option("--language", "languages", multiple=True, help="Send this reviewer only items in such a language.")
def add(name: str, role: Role, tags: tuple[str, ...], languages: tuple[str, ...]) -> None:
    """Make a key, which is shown this once. A reviewer gets a sign-in link."""
    issued = open_client().issue_key(name, role, tags=tags, languages=languages)
    click.echo(issued.link if role == "reviewer" else issued.secret)


@key.command("list")
def list_keys() -> None:
    """Keys and their ids."""
    rows = ([each.id, each.name, each.role, "revoked" * bool(each.revoked_at)] for each in open_client().list_keys())
    table(["id", "name", "role", ""], rows)


@key.command()
@click.argument("key_id", metavar="ID")
def revoke(key_id: str) -> None:
    """Revoke a key at once."""
    say(f"The key of {open_client().revoke_key(key_id).name} is revoked.")


@click.command()
def changes() -> None:
    """Who changed a rubric, calibration or key."""
    rows = ([f"{c.created_at:%Y-%m-%d %H:%M}", c.actor, c.action, c.subject] for c in open_client().changes())
    table(["when (UTC)", "who", "what", ""], rows)


COMMANDS = [key, changes]
