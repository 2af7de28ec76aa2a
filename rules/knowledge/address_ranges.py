"""What a change from one address range to another asks for."""

from functools import lru_cache
from ipaddress import IPv4Network

_PRIVATE = tuple(map(IPv4Network, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")))


def range_facts(before: object, after: object) -> dict[str, str]:
    """Values for the rows of ways/ to test. Empty unless both are IPv4 ranges.

    `added_range` is the largest block of the new range outside the old one, if one private range holds both.
    """
    old, new = _range(str(before)), _range(str(after))
    if old is None or new is None:
        return {}
    if _is_inside(new, old):
        return {"range": "narrowed"}
    added = new
    if _is_inside(old, new):
        added = next(half for half in new.subnets() if not _is_inside(old, half))
    is_alike = any(_is_inside(old, each) and _is_inside(added, each) for each in _PRIVATE)
    return {"range": "extended", "added_range": str(added) if is_alike else ""}


def is_narrowed(before: object, after: object) -> bool | None:
    """Whether an address range no longer covers the old one. None unless both are IPv4 ranges."""
    old, new = _range(str(before)), _range(str(after))
    return None if old is None or new is None else not _is_inside(old, new)


@lru_cache(maxsize=256)  # parsing is slow, and each range is asked about several times
def _range(text: str) -> IPv4Network | None:
    try:
        return IPv4Network(text, strict=False)
    except ValueError:
        return None


def _is_inside(inner: IPv4Network, outer: IPv4Network) -> bool:
    """As `subnet_of`, which takes many times as long."""
    return inner.prefixlen >= outer.prefixlen and inner.network_address in outer
