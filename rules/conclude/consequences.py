"""What is lost with an object, in which order, and what its safeguards do about it."""

from rules.fixes.remedy import Remedy
from rules.knowledge import SAFEGUARD_NAMES, loss, routine, safeguards
from rules.plan.model import Change, Value
from rules.text import Text, say
from rules.trace.inquiry import Inquiry

_DESTROYED_FIRST = say("It is destroyed before its replacement exists.")
_CREATED_FIRST = say("Its replacement is created first.")
_SAME_NAME = say("Its replacement is created first, which fails if the name must be unique.")
_MIGRATE = Remedy(
    say(
        "If the new value is needed, migrate: add a second resource under another name, move everything that "
        "it holds or serves over to that, then remove the old one."
    )
)


class Consequences:
    def __init__(self, inquiry: Inquiry, change: Change) -> None:
        self.guards: dict[str, Value] = change.before_among(SAFEGUARD_NAMES)
        instance = inquiry.instance(change) if inquiry.head.source and not change.deposed else None
        guard = instance.block.lifecycle("prevent_destroy") if instance else None
        self.is_prevented = bool(guard and guard.block.setting("prevent_destroy"))
        lost = loss(change.type, self.guards)
        guards = safeguards(change.type, self.guards)
        is_abandoned = any(each.effect == "keeps" for each in guards)
        self.holds_data = bool(lost and lost.holds_data)
        sentences: list[Text] = [lost.text] if lost and lost.text and not is_abandoned else []
        if change.action == "replace" and change.create_first:
            sentences.append(_SAME_NAME if _keeps_its_name(change) else _CREATED_FIRST)
        elif change.action == "replace" and not is_abandoned:
            sentences += (
                [_DESTROYED_FIRST] if change.create_first is False and not routine(change.type) else []
            )
            sentences += [lost.outage] if lost and lost.outage else []
        sentences += [each.text for each in guards]
        if self.is_prevented and inquiry.plan.errored:
            sentences.append(
                say("Its `prevent_destroy` stopped the plan here, so what depends on it is not shown.")
            )
        elif self.is_prevented:
            sentences.append(say("Its `prevent_destroy` will stop the apply."))
        self.sentences = tuple(sentences)
        self.options = (_MIGRATE,) if lost and change.action == "replace" else ()


def _keeps_its_name(change: Change) -> bool:
    name = change.before_at(("name",))
    return bool(name) and name == change.after_at(("name",))
