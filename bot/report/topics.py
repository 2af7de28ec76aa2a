"""What can be explained without a plan: a cause, or a field of the catalog."""

from collections.abc import Sequence

from bot.report.document import Code, Document, Heading, Line, Table, joined, paragraphs, sentences, spans
from rules.causes import Cause


def cause(cause: Cause) -> Document:
    return [Heading((Code(cause.name), f": {cause.summary}")), *paragraphs(*map(spans, cause.explanation))]


def field(query: str, catalog_folders: Sequence[str]) -> Document:
    from rules.catalog.describe import describe

    description = describe(query, folders=tuple(catalog_folders))
    if description is None:
        return []
    document: Document = [Heading((Code(description.subject),)), *paragraphs(sentences(description.summary))]
    rows: list[list[Line]] = [
        [
            (Code(row.path),),
            spans(row.effect),
            spans(row.versions),
            joined([spans(row.note), _source(row.source)]),
        ]
        for row in description.rows
    ]
    if rows:
        document.append(Table(("Field", "A change", "Versions", "Note"), rows))
    return document + paragraphs(*map(spans, description.notes))


def near_fields(query: str, catalog_folders: Sequence[str]) -> list[str]:
    from rules.catalog.describe import suggest

    return list(suggest(query, tuple(catalog_folders)))


def _source(url: str) -> Line:
    return (Code(url),) if url else ()
