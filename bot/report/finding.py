"""The parts of a finding that the summary and the full reasoning share."""

from collections.abc import Iterator, Sequence

from bot.policy import POLICY_PATH
from bot.policy.rulings import Acceptance, Ruling, Status
from bot.policy.verdict import Verdict
from bot.report import document as doc
from bot.report.context import Context
from bot.report.document import Code, Document, Line, Moment, Strong, clip, spans, visible
from rules.model.findings import Difference, Finding
from rules.model.text import plain

TONES: dict[Status, doc.Tone] = {
    Status.BLOCKING: "error",
    Status.WARNED: "warning",
    Status.ACCEPTED: "note",
    Status.ALLOWED: "note",
}
REASON_CHARACTERS = 500
ALIGNED_WIDTH = 90
MAYBE_REFUSED = "may be refused"
MAYBE_DESTROYED = "may be destroyed"


def label(finding: Finding, with_stack: bool) -> str:
    """As a command takes it."""
    return f"{finding.stack}:{finding.address}" if with_stack else finding.address


def one_line(finding: Finding, with_stack: bool) -> Line:
    return Code(label(finding, with_stack)), " ", *spans(finding.headline)


def action_of(finding: Finding) -> str:
    if finding.certain:
        return finding.action
    return MAYBE_REFUSED if finding.action == "refused" else MAYBE_DESTROYED


def first_few(names: Sequence[str]) -> str:
    return ", ".join([*names[:3], "…"] if len(names) > 3 else names)


def accept_hint(verdict: Verdict, name: str) -> Line:
    """What to do about a destruction that is intended. In its own thread a finding needs no `name`."""
    if not verdict.can_accept:
        return "if this is intended, first merge a rule that allows it into ", Code(POLICY_PATH)
    return Code(f"/accept {name} <reason>" if name else "/accept <reason>"), " if this is intended"


def lead(finding: Finding, status: Status, with_stack: bool) -> doc.Lead:
    where: Line = (" in ", Code(finding.stack)) if with_stack else ()
    line = (Code(finding.address, strong=True), *where, " ", *spans(finding.headline))
    return doc.Lead(line, TONES[status], finding.cause, finding.location, finding.excerpt)


def values(differences: Sequence[Difference], *, captions: bool, most: int | None = None) -> Document:
    shown = [difference for difference in differences if difference.before or difference.after]
    lines = [line for difference in shown[:most] for line in _before_and_after(difference, captions)]
    if most and len(shown) > most:
        lines.append(f"# … and {len(shown) - most:,} more")
    return [doc.Listing(lines, "diff")] if lines else []


def reasons(finding: Finding, context: Context, *, located: bool) -> Line:
    """Why, and whose doing. `located` is for where the place is given already."""
    whose = ""
    if finding.introduced is not None:
        whose = f"This {context.change} {'causes' if finding.introduced else 'did not cause'} it"
    blame: Line = (f"{whose}.",) if whose else ()
    if finding.location and not located:
        at, see = context.place(finding.location), f"{whose}; see " if whose else "See "
        if finding.location.side == "base":
            blame = (see, "the removed lines at ", at, ".")
        else:
            is_the_edit = finding.introduced and not finding.is_line_a_guess
            blame = (f"{whose} at " if is_the_edit else see, at, ".")
    elif finding.is_line_a_guess:
        blame = (f"{whose}, but perhaps not on this line.",)
    return doc.joined([doc.sentences(finding.explanation), blame])


def signature(verb: str, acceptance: Acceptance) -> Line:
    """Who, when and why. The name has no `@`, so that editing the comment notifies nobody."""
    reason = clip(" ".join(acceptance.reason.split()), REASON_CHARACTERS)
    ending = f": “{reason}”" if reason else "."
    return f"{verb} by ", Strong(acceptance.user), " ", Moment(acceptance.at), ending


def status_line(ruling: Ruling) -> Line:
    if ruling.status is Status.ALLOWED:
        return ("Policy allows it.",)
    if ruling.acceptance:
        return signature("Accepted", ruling.acceptance)
    return () if ruling.blocks else ("Policy only warns about it, so it does not block the merge.",)


def plain_reasoning(finding: Finding, with_stack: bool) -> list[str]:
    """A finding where no Markdown is shown."""
    lines = [f"`{label(finding, with_stack)}` {plain(finding.headline)}"]
    lines += [
        f"{each.member or each.path}: {each.before or '(none)'} -> {each.after or '(none)'}"
        for each in finding.differences
        if each.before or each.after
    ]
    lines.append(" ".join(map(plain, finding.explanation + finding.loss)))
    if finding.fix:
        lines.append(f"{'Fix' if finding.avoidable else 'Partial fix'}: {plain(finding.fix.summary)}")
    return [visible(line) for line in lines if line]


def _before_and_after(difference: Difference, caption: bool) -> Iterator[str]:
    if caption:
        yield f"# {difference.member or difference.path}"
    sides = [
        (sign, [visible(line) for line in text.split("\n")], note)
        for sign, text, note in (
            ("-", difference.before, difference.before_label),
            ("+", difference.after, difference.after_label),
        )
        if text
    ]
    width = min(max(len(lines[0]) for _, lines, _ in sides), ALIGNED_WIDTH)
    for sign, lines, note in sides:
        yield f"{sign} {lines[0]:{width}}   {note}" if note else f"{sign} {lines[0]}"
        yield from (f"{sign} {line}" for line in lines[1:])
