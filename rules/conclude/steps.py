"""A value's history as the steps that a reader follows."""

from rules.addresses import path_text
from rules.conclude.sources import Sources
from rules.findings import Location, Step
from rules.trace.blame import location_of
from rules.trace.clue import Clue
from rules.trace.values import Traced, history, origin

_MOST_STEPS = 14


def steps(clue: Clue, blamed: Location | None, sources: Sources) -> tuple[Step, ...]:
    found: dict[object, Step] = {}
    last = ""
    for node in _nodes(clue):
        name = node.name or (_read(node) if node.read and node.read.path else "")
        location = location_of(node.place if name else node.expr)
        is_blamed = location is not None and location == blamed
        is_elsewhere = node.expr is not None and node.expr.kind == "literal" and not node.expr.bare
        last = name or last
        if name or (location and (is_blamed or is_elsewhere)):
            step = Step(sources.hide(name or last), location, sources.line(location), is_blamed)
            found.setdefault(location or name, step)
    if blamed and blamed not in found:
        found[blamed] = Step("the edit", blamed, sources.line(blamed), True)
    listed = list(found.values())
    return (*listed[:_MOST_STEPS], *(step for step in listed[_MOST_STEPS:] if step.changed))


def _nodes(clue: Clue) -> list[Traced]:
    if not clue.value or not clue.instance or not clue.instance.scope.evaluation.source:
        return [node for node in clue.history if node.name or node.read]
    return history(clue.value, controls=False)


def _read(node: Traced) -> str:
    assert node.read
    return f"{node.read.address}.{path_text(node.read.path)}"


def origin_label(clue: Clue) -> str:
    """Where the planned value comes from, if it is handed on as it is."""
    if not clue.value:
        return ""
    source = origin(clue.value)
    if source.expr and source.expr.kind == "blend" and len(source.inputs) == 1:
        source = origin(source.inputs[0])
    if source.read and source.read.path and clue.instance:
        return "from " + _read(source).removeprefix(f"{clue.instance.scope.address}.")
    names = [node.name for node in clue.history if node.name.startswith(("var.", "local."))]
    return f"from {names[0]}" if names and source.expr and source.expr.kind == "literal" else ""
