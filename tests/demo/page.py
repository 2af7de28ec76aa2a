"""The pull requests as one HTML page, laid out as GitHub would."""

import re
from html import escape
from pathlib import Path

import cmarkgfm
from cmarkgfm.cmark import Options

STYLE = Path(__file__).with_name("page.css")
SIGNS = {"-": "removed", "+": "added", "#": "caption"}
FENCE = re.compile(r'<pre lang="(diff|suggestion)"><code>(.*?)</code></pre>', re.DOTALL)


def page(played):
    """`played` is pairs of an incident and its pull request."""
    links = "".join(f'<a href="#{each.case.name}">{escape(each.case.name)}</a>' for each, _ in played)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>whyreplace demo</title>
<style>{STYLE.read_text(encoding="utf-8")}</style>
<header><strong>whyreplace demo</strong><nav>{links}</nav></header>
<main>
<p class="muted">All that the bot says here was posted by the real server to a local stand-in for GitHub.</p>
{"".join(_pull_request(*pair) for pair in played)}
</main>
</html>
"""


def _pull_request(incident, pull):
    posts = sorted([*pull.comments, *pull.inline_comments], key=lambda comment: comment.id)
    return f"""<section id="{incident.case.name}">
<h1>{escape(pull.title)} <span class="muted">#{pull.number}</span></h1>
<p class="story"><span class="state">Open</span> {escape(incident.story)}</p>
{"".join(_comment(pull, comment) for comment in posts)}
{_check(pull.check) if pull.check else ""}
</section>"""


def _comment(pull, comment):
    name = comment.author.removesuffix("[bot]")
    is_bot = name != comment.author
    inline = comment in pull.inline_comments
    return f"""<article class="{"bot" if is_bot else "user"}">
<span class="avatar" aria-hidden="true">{escape(name[0].upper())}</span>
<div class="box">
<div class="bar"><strong>{escape(name)}</strong> {'<span class="badge">bot</span>' * is_bot}
{f"reviewed <code>{escape(comment.path)}</code>" if inline else "commented"}</div>
{_source(pull, comment) if inline else ""}
<div class="body">{_markdown(comment.body)}</div>
{"".join(f'<div class="reaction">The App reacted: {name}</div>' for name in comment.reactions)}
</div></article>"""


def _source(pull, comment):
    lines = list(enumerate(pull.file(comment.path).splitlines(), 1))
    first = comment.start_line or comment.line
    rows = (
        f'<span class="{"marked" * (number >= first)}"><i>{number:>4}</i>  {escape(text)}</span>'
        for number, text in lines[max(first - 4, 0) : comment.line]
    )
    return f'<pre class="source lines">{"".join(rows)}</pre>'


def _check(check):
    annotations = "".join(
        f"""<div class="annotation"><code>{escape(note["path"])}:{note["start_line"]}</code>
<strong>{escape(note["title"])}</strong><pre>{escape(note["message"])}</pre></div>"""
        for note in check.annotations
    )
    state = check.conclusion or check.status
    return f"""<article class="check"><span class="avatar" aria-hidden="true">✕</span><div class="box">
<div class="bar"><strong>{escape(check.name)}</strong> <span class="badge">{state}</span>
{escape(check.title or "")}</div>{annotations}</div></article>"""


def _markdown(text):
    # The stand-in has no pages to link to.
    html = re.sub(
        r'<a href="[^"]*"', "<a", cmarkgfm.github_flavored_markdown_to_html(text, Options.CMARK_OPT_UNSAFE)
    )
    return FENCE.sub(_coloured, html)


def _coloured(fence):
    suggested = fence[1] == "suggestion"
    rows = (
        f'<span class="{"added" if suggested else SIGNS.get(line[:1], "")}">{line or " "}</span>'
        for line in fence[2].splitlines()
    )
    title = '<div class="suggested">Suggested change</div>' * suggested
    return f'{title}<pre class="lines">{"".join(rows)}</pre>'
