import click

from judge import DEFAULT_PORT
lazy from judge.server import run
lazy from judge.settings import load_settings

port_option = click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="For other machines, also set JUDGE_PUBLIC_URL.")
@port_option
def serve(host: str, port: int) -> None:
    """Serve the API and the review app on one port."""
    run.serve(load_settings(), host, port, announce)


def announce(link: str, admin_key: str | None) -> None:
    if admin_key:
        click.echo(f"Admin key for the API, shown only this once: {admin_key}")
    click.echo(f"Sign in ({'this link lasts 12 hours' if '#' in link else 'with the admin key'}): {link}")


COMMANDS = [serve]
