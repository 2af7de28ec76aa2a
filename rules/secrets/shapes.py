"""Secrets that are known by their look: credentials in URLs, keys and tokens."""

import re
from collections.abc import Iterator
from functools import cache

from rules.model.patterns import lazy_pattern
from rules.secrets.known import Span

# Each shape has a hint, which is cheap to look for, and a pattern whose last group is the secret.
_SHAPES = (
    ("@", r"""://[^\s:/"']{0,200}:([^\s"'/]{1,400}|[^\s"'@\d][^\s"'@]{1,200})@"""),
    ("@", r"https?://([\w-]{20,400})@"),
    ("@tcp(", r""":([^\s:"']{1,200})@tcp\("""),
    ("jdbc:oracle:", r"""jdbc:oracle:\w+:[\w$#]+/([^\s"']{1,200})@"""),
    ("={", r"(?i);\s*(?:password|pwd)=\{([^}\n]+)\}"),
    ("code=", r"[?&]code=([\w%=+/-]{20,})"),
    ("key=", r"[?&]key=([\w%=+-]{20,})"),
    ("auths", r"""\bauth\\?"? *[=:] *(?:base64encode\()?\\?"([^\s"\\]+)"""),  # a Docker registry's login
    ("PRIVATE KEY", r"PRIVATE KEY(?: BLOCK)?-----((?:[^-]++|-(?!----))++)"),
    ("Bearer ", r"Bearer +([\w.~+/=-]{8,})"),
    ("Basic ", r"Basic +((?=[A-Za-z]*[\d+/=]|[a-z]*[A-Z][a-z]*[A-Z])[A-Za-z0-9+/]{8,}=*)"),
    ("curl", r"""\s(?:-u|--user)[ =]["']?[^\s:]{1,200}:([^\s"']+)"""),
    ("mysql", r"""\s-p["']?([^\s"']{4,})"""),
    ("login", r"""login\s[^\n]{0,200}?-p +["']?([^\s"']{4,})"""),
    ("sshpass", r"""sshpass +-p *["']?([^\s"']+)"""),
    ("chpasswd", r"""echo +["']?[\w.-]+:([^\s"']+)["']? *\| *(?:sudo +)?chpasswd"""),
    ("requirepass", r"""requirepass +["']?([^\s"',]+)"""),
    ("machine ", r"""machine \S+\s+login \S+\s+password ([^\s"']+)"""),
    ("SecureString", r"""ConvertTo-SecureString +(?:-String +)?\\?["']([^"'\n]+)"""),
    ("IDENTIFIED BY", r"IDENTIFIED BY '([^']+)'"),
    ("PASSWORD '", r"PASSWORD '([^']+)'"),
    ("hooks.slack.com", r"hooks\.slack\.com/\w+/([\w/]+)"),
    ("/webhook", r"(?:discord(?:app)?\.com/api/webhooks|office\.com/webhookb?2?)/([\w/@-]+)"),
    ("IA", r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b"),
    ("gh", r"\b(gh[pousr]_[A-Za-z0-9]{20,})"),
    ("github_pat_", r"(github_pat_\w{20,})"),
    ("glpat-", r"(glpat-[\w-]{20,})"),
    ("xox", r"\b(xox[abeprs]-[\w-]{10,})"),
    ("k_", r"\b([sr]k_(?:live|test)_\w{10,})"),
    ("sk-", r"(?<![\w-])(sk-(?=[\w-]{0,40}[A-Z])[\w-]{20,})"),
    ("AIza", r"(AIza[\w-]{30,})"),
    ("ya29.", r"(ya29\.[\w.-]{20,})"),
    ("GOCSPX-", r"(GOCSPX-[\w-]{20,})"),
    ("SG.", r"\b(SG\.[\w-]{16,}\.[\w-]{16,})"),
    ("npm_", r"\b(npm_[A-Za-z0-9]{30,})"),
    ("pypi-", r"\b(pypi-AgE[\w-]{30,})"),
    ("_v1_", r"\b(do[opr]_v1_[a-f0-9]{40,})"),
    ("hv", r"\b(hv[sb]\.[\w-]{20,})"),
    (".atlasv1.", r"\b(\w{14}\.atlasv1\.[\w=-]{20,})"),
    ("Q~", r"([\w~.-]{3}\dQ~[\w~.-]{30,})"),
    ("AGE-SECRET-KEY-", r"(AGE-SECRET-KEY-\w+)"),
    ("eyJ", r"(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
    ("$6$", r"(\$6\$[\w./=$]{20,})"),
    ("$2", r"(\$2[aby]\$\d\d\$[./A-Za-z0-9]{53})"),
)
_ANY_HINT = lazy_pattern("|".join(re.escape(hint) for hint, _ in _SHAPES))
_compiled = cache(re.compile)
_PLACEHOLDER = lazy_pattern(r"\$\{[^}]*\}|\$[A-Z_]+|%s|\{\{[^}]*\}\}")
_END_OF_A_KEY = lazy_pattern(r"-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_MODULE_FILE = lazy_pattern(r'(?<!\$)\$\{path\.(?:module|root|cwd)\}(/[\w./-]++)"')
_SEPARATOR = lazy_pattern(r'\b(?:join|split)\(\s*"((?:\\[nrt]|[ ,;:|/.&=_-]){1,4})"')


def shaped(text: str) -> Iterator[Span]:
    for hint, pattern in _SHAPES if len(text) > 500 or _ANY_HINT.search(text) else ():
        if hint in text:
            matches = _compiled(pattern).finditer(text)
            yield from (match.span(1) for match in matches if not _PLACEHOLDER.fullmatch(match[1]))


def ends_of_keys(text: str) -> set[int]:
    """`shaped` takes what follows a key for another one. Acceptances are tied to that, so it stays."""
    return {end.end() for end in _END_OF_A_KEY.finditer(text)} if "-----END " in text else set()


def harmless_literals(text: str) -> set[Span]:
    """In source, the name of a file that lies beside it, and the separator of `join` or `split`."""
    patterns = (("${path.", _MODULE_FILE), ("join(", _SEPARATOR), ("split(", _SEPARATOR))
    return {each.span(1) for hint, pattern in patterns if hint in text for each in pattern.finditer(text)}
