"""Markdown as GitHub's own parser reads it."""

from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options

VOID = ("hr", "br", "img", "input")


class Page(HTMLParser):
    """`tags` in order, the `prose` that is outside code, the `code`, and the `links`."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.links, self.prose, self.code, self._open = [], [], "", "", []
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE))
        assert not self._open, f"{self._open} left open"

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]
        if tag not in VOID:
            self._open.append(tag)

    def handle_endtag(self, tag):
        if tag not in VOID:
            assert self._open.pop() == tag

    def handle_comment(self, data):
        self.tags.append("<!--")

    def handle_data(self, data):
        if "code" in self._open:
            self.code += data
        else:
            self.prose += data
