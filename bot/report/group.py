"""One root cause, to be read in ten seconds."""

from collections.abc import Iterator, Set
from itertools import islice

from msgspec.structs import replace

from bot.policy.groups import Group
from bot.policy.rulings import Ruling, Status, loses_data
from bot.report import document as doc
from bot.report.context import Context
from bot.report.dependents import also_affected
from bot.report.document import Code, Document, Line, counted, spans
from bot.report.finding import first_few, label, lead, one_line, reasons, status_line, values
from rules.model.findings import Finding, Location
from rules.model.text import Text, listing, say

MOST_DIFFERENCES = 4
MOST_NAMED = 3
PARAGRAPH_CHARACTERS = 300
TREE_ROWS = 100
TREE_COLUMN = 80
MODULE_MOVE_EXPLANATION = say("Terraform identifies objects by address, so it recreates each of them.")


def diagnosis(
    group: Group, context: Context, *, with_stack: bool, located: bool = False, said: Set[Text] = frozenset()
) -> Document:
    """`said` holds the sentences of the entries above this one, which are not repeated."""
    if group.most_at_stake is not group.leader:
        said = {*said, *group.most_at_stake.loss}
    finding = without_repeats(group.leader, said)
    if group.module_move:  # "it" would be the module
        finding = replace(finding, explanation=(MODULE_MOVE_EXPLANATION,), loss=())
    differences = finding.differences
    captions = len(differences) > 1 or any(
        each.member and each.member not in finding.headline for each in differences
    )
    fix_places = [Location(hunk.path, hunk.line) for hunk in finding.fix.hunks] if finding.fix else []
    is_at_the_fix = fix_places == [finding.location] and not finding.is_line_a_guess
    why = reasons(finding, context, located=located or is_at_the_fix)
    loss = doc.sentences(finding.loss)
    apart = loses_data(finding) or len(doc.flat(why + loss)) > PARAGRAPH_CHARACTERS
    return [
        *_opening(group, with_stack),
        *values(differences, captions=captions, most=MOST_DIFFERENCES),
        *(doc.paragraphs(why, loss) if apart else doc.paragraphs(doc.joined([why, loss]))),
        *doc.paragraphs(() if group.direct[0].is_open else status_line(group.direct[0])),
        *_others(group, with_stack),
        *doc.paragraphs(also_affected([each.finding for each in group.members], with_stack)),
    ]


def sentences_of(finding: Finding) -> set[Text]:
    return {*finding.explanation, *finding.loss, *(option.summary for option in finding.options)}


def without_repeats(finding: Finding, said: Set[Text]) -> Finding:
    """What a resource with data loses is always said, and so is whatever names a setting or a value."""
    general = set() if loses_data(finding) else {text for text in said if len(text) == 1}
    options = tuple(
        each for each in finding.options if each.summary not in general or each.hunks or each.snippet
    )
    return replace(
        finding,
        explanation=tuple(text for text in finding.explanation if text not in said),
        loss=tuple(text for text in finding.loss if text not in general),
        options=options or finding.options,
    )


def _opening(group: Group, with_stack: bool) -> Document:
    root, at_stake = group.leader, group.most_at_stake
    opening = lead(root, group.worst.status, with_stack)
    if move := group.module_move:
        where: Line = (" in ", Code(root.stack)) if with_stack else ()
        why = (" are destroyed because they have new addresses, in ", Code(move.new), ".")
        line = (f"{len(move.findings):,} resources of ", Code(move.old, strong=True), *where, *why)
        return [replace(opening, line=line)]
    if at_stake is root:
        return [opening]
    return [
        replace(opening, line=lead(at_stake, group.worst.status, with_stack).line),
        *doc.paragraphs(doc.sentences(at_stake.loss)),
        doc.Paragraph((doc.Strong("Root cause:"), " ", *one_line(root, with_stack))),
    ]


def _others(group: Group, with_stack: bool) -> Document:
    """The members besides the leader. Those that hold data are never only in the fold."""
    document: Document = []
    move = group.module_move
    told = {id(finding) for finding in (move.findings if move else [group.leader])}
    peers = [ruling.finding for ruling in group.direct if id(ruling.finding) not in told]
    if any(move or peer.headline != group.leader.headline for peer in peers):
        lines = [one_line(peer, with_stack) for peer in peers[:MOST_NAMED]]
        if len(peers) == 1:
            document += doc.paragraphs(("Likewise, ", *lines[0]))
        else:
            document += [
                doc.Paragraph((f"{len(peers):,} more have the same root cause:",)),
                doc.Bullets(lines),
            ]
    elif peers:
        names = listing([label(peer, with_stack) for peer in peers], MOST_NAMED)
        is_alike = all(_values(peer) == _values(group.leader) for peer in peers)
        ending = "." if is_alike else ", but not with the same values."
        # After what the leader loses, "the same" would be read as that loss.
        fares_alike = all(peer.type == group.leader.type for peer in peers) or not group.leader.loss
        opening = "The same goes for " if fares_alike else "The same cause applies to "
        document += doc.paragraphs((opening, *spans(names), ending))
    if losses := _further_losses(group, with_stack):
        document += [doc.Paragraph(("Lost:" if move else "Also lost:",)), doc.Bullets(losses)]
    document += doc.paragraphs(_further_failure(group, with_stack))
    if move or group.followers or len(peers) > MOST_NAMED:
        document.append(doc.Folded(_fold_title(group), [doc.Listing(tree(group, with_stack))]))
    return document


def _values(finding: Finding) -> list[tuple[str, str]]:
    return [(each.before, each.after) for each in finding.differences]


def tree(group: Group, with_stack: bool) -> list[str]:
    rows = [
        (branch + label(ruling.finding, with_stack and not branch), _remarks(ruling))
        for branch, ruling in islice(_branches(group), TREE_ROWS)
    ]
    width = min(max(len(name) for name, _ in rows), TREE_COLUMN)
    lines = [f"{name:{width}}   {remarks}".rstrip() for name, remarks in rows]
    rest = len(group.members) - len(rows)
    return [*lines, f"… and {rest:,} more"] if rest else lines


def _branches(group: Group) -> Iterator[tuple[str, Ruling]]:
    """Each member under the one that it follows from, behind the lines that join them."""
    children: dict[tuple[str, str | None], list[Ruling]] = {}
    for ruling in group.followers:
        children.setdefault((ruling.finding.stack, ruling.finding.parent), []).append(ruling)
    members = {(each.finding.stack, each.finding.address) for each in group.members}
    pending = [("", "", ruling) for ruling in reversed(group.direct)]
    while pending:
        branch, indent, ruling = pending.pop()
        yield branch, ruling
        finding = ruling.finding
        under = children.pop((finding.stack, finding.address), [])
        successor = finding.stack, finding.moved_to
        if finding.moved_to and successor not in members:
            under += children.pop(successor, [])
        for position, child in enumerate(reversed(under)):
            joint, rail = ("├─ ", "│  ") if position else ("└─ ", "   ")
            pending.append((indent + joint, indent + rail, child))
    # The chain to these passes through a resource that is not destroyed.
    yield from (("… ", ruling) for rulings in children.values() for ruling in rulings)


def _fold_title(group: Group) -> str:
    if not group.followers:
        return "Both resources" if len(group.direct) == 2 else f"All {len(group.direct):,} resources"
    verb = "is" if len(group.followers) == 1 else "are"
    return f"{counted(len(group.followers), 'more resource')} {verb} replaced as a result"


def _further_losses(group: Group, with_stack: bool) -> list[Line]:
    by_loss: dict[tuple[Text, ...], list[Finding]] = {}
    said = () if group.module_move else group.leader.loss
    told = () if group.module_move else (group.leader, group.most_at_stake)
    peers = {id(ruling.finding) for ruling in group.direct}
    for finding in (ruling.finding for ruling in group.members):
        if loses_data(finding) and not any(finding is each for each in told):
            unsaid = tuple(text for text in finding.loss if text not in said)
            if unsaid or id(finding) not in peers:  # a peer is named already
                by_loss.setdefault(unsaid or finding.loss[:1], []).append(finding)
    lines: list[Line] = []
    for loss, findings in islice(by_loss.items(), MOST_NAMED):
        more = f" and {len(findings) - 1:,} more like it" if len(findings) > 1 else ""
        lines.append((Code(label(findings[0], with_stack), strong=True), f"{more}: ", *doc.sentences(loss)))
    if rest := sum(map(len, islice(by_loss.values(), MOST_NAMED, None))):
        lines.append((f"{rest:,} more that hold data or IDs that cannot be recreated.",))
    return lines


def _further_failure(group: Group, with_stack: bool) -> Line:
    """A follower that would stop the apply halfway, where no loss above says so."""
    followers = (ruling.finding for ruling in group.followers)
    failing = [each for each in followers if each.failure and not loses_data(each)]
    if not failing:
        return ()
    more = f" The replacement of {len(failing) - 1:,} more will fail too." if failing[1:] else ""
    return (Code(label(failing[0], with_stack), strong=True), ": ", *spans(failing[0].failure), more)


def _remarks(ruling: Ruling) -> str:
    finding = ruling.finding
    flags = {
        "deposed": finding.deposed,
        "holds data": loses_data(finding),
        "will fail": finding.failure,
        "accepted": ruling.status is Status.ACCEPTED,
        "allowed": ruling.status is Status.ALLOWED,
    }
    marks = [f"({flag})" for flag, holds in flags.items() if holds]
    return " ".join([first_few(finding.attributes), *marks]).strip()
