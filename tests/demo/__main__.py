import asyncio
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tests.demo.incidents import INCIDENTS, play, shortcomings
from tests.demo.page import page
from tests.harness import served


async def play_all():
    with TemporaryDirectory(prefix="whyreplace-demo-") as folder:
        async with served(Path(folder)) as world:
            return [(incident, await play(world, incident)) for incident in INCIDENTS]


def show(incident, pull):
    click.secho(f"\n{'═' * 100}\n{incident.title}: {incident.story}", bold=True)
    if check := pull.check:
        click.secho(f"\n── check {check.name}: {check.conclusion or check.status}", fg="red")
        click.echo(check.title)
    for comment in sorted([*pull.comments, *pull.inline_comments], key=lambda comment: comment.id):
        where = f" on {comment.path}:{comment.line}" if comment in pull.inline_comments else ""
        click.secho(f"\n── {comment.author} commented{where}", fg="cyan")
        click.echo(re.sub(r"<!--.*?-->", "", comment.body).strip())


def photograph(html, picture):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1000, "height": 900}, device_scale_factor=1.5)
        tab.goto(html.resolve().as_uri())
        tab.locator("article .box").first.screenshot(path=picture)


@click.command()
@click.option("--output", type=Path, default="build/demo.html", show_default=True, help="The page to write.")
@click.option("--picture", type=Path, help="Also save the first report as a PNG. Needs Chromium.")
def main(output, picture):
    """Open a pull request for each incident, and show what the App posts."""
    click.echo("Starting `whyreplace serve` and the stand-in for GitHub…")
    played = asyncio.run(play_all())
    for incident, pull in played:
        show(incident, pull)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(page(played), encoding="utf-8")
    click.echo(f"\nThe same, as a page: {output.resolve().as_uri()}")
    missing = [
        f"{each.case.name}: expected {what}" for each, pull in played for what in shortcomings(each, pull)
    ]
    if missing:
        sys.exit("\n".join(missing))
    if picture:
        photograph(output, picture)


main()
