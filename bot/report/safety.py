"""Outside text is shown, never obeyed."""


def visible(text: str) -> str:
    """Spell out control, bidirectional and invisible characters, line breaks among them."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() or each == "\t" else ascii(each)[1:-1] for each in text)


def clip(text: str, most: int) -> str:
    """At most `most` characters. The middle goes, because both ends of a name or an ID tell it apart."""
    if len(text) <= most:
        return text
    head = most // 2
    return f"{text[:head]}…{text[len(text) - (most - head - 1) :]}"
