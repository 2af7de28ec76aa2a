"""All the releases of a change, and the zip file that holds them."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from bot.render import helm
from bot.render.change import ReleaseChange, Rendered
from bot.render.checkout import Checkout, below
from bot.render.list_edits import ListEdits, has_expression
from bot.render.releases import Release, expanded
from rules.model.options import Options
from rules.model.rendered import MANIFESTS_FILE, RECORD_FILE, RenderRecord
from rules.source.paths import folder_of


def render_all(
    releases: list[Release],
    base: Checkout,
    head: Checkout,
    root: Path,
    options: Options,
    list_file: str | None,
) -> Iterator[tuple[Release, Rendered | None]]:
    """With None for a release that the change does not touch."""
    releases, edits = expanded(releases, {*base, *head}), ListEdits(base, head, list_file)
    # A pattern may match a library, which Helm renders only as a part of another chart.
    installed = [each for each in releases if not helm.is_library(each, base, head)]
    shared = _shared_with_others(installed, head)
    for release in installed:
        edit = edits.of(release)
        unfollowed = edit.old.place if edit and has_expression(edit.undoing) else ""
        rendered = ReleaseChange(release, base, head, root, options, None if unfollowed else edit).render()
        if rendered:
            rendered.record.edited = [path for path in rendered.record.edited if path not in shared]
        if unfollowed:
            rendered = rendered or Rendered(RenderRecord(name=release.name))
            rendered.record.unfollowed_entry = unfollowed
        yield release, rendered
    for entry in edits.dropped(releases):
        (release,) = expanded([entry.release], ())
        # Unless its folder went too, the release may only have left the check, and not the cluster.
        if below(release.path, base) and not (below(release.path, head) or has_expression(release)):
            yield release, ReleaseChange(release, base, head, root, options).render()
        else:
            yield release, Rendered(RenderRecord(name=release.name, unfollowed_entry=entry.place))


def _shared_with_others(releases: list[Release], head: Checkout) -> set[str]:
    """The files of libraries that also go into a chart which is not rendered."""
    charts = [path for path in head if path.rpartition("/")[2] == "Chart.yaml"]
    head.only(charts)
    listed = {release.path for release in releases}
    used = {folder for chart in listed for folder in helm.chart_folders(chart, head)}
    others = set(map(folder_of, charts)) - used
    libraries = {folder for chart in others for folder in helm.chart_folders(chart, head)[1:]} - listed
    return {path for folder in libraries for path in below(folder, head).values()}


def zipped(releases: list[Rendered]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(RECORD_FILE, msgspec.json.encode([each.record for each in releases]))
        for number, each in enumerate(releases, 1):
            archive.writestr(f"{number}/base/{MANIFESTS_FILE}", each.base)
            archive.writestr(f"{number}/head/{MANIFESTS_FILE}", each.head)
    return content.getvalue()
