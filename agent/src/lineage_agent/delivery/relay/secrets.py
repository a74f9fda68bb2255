"""Masks an event. One without a secret keeps its bytes."""

from lineage_agent.base.events import Event
from lineage_agent.base.masking import is_secret_name, mask_event

_SIGNS = ("sig=", "signature=", "identified by", "\\u00")
_REMEMBERED_TEXTS = 5000
_LONGEST_REMEMBERED = 1000

# Walking an event takes longer than delivering it. But few events hold anything that the rule looks for, and most of
# an event's keys and values have been seen before.
_harmless: set[bytes] = set()


def mask(event: Event) -> None:
    if may_hold_secret(event.body) and (masked := mask_event(event.data)) != event.data:
        event.data = masked
        event.encode()
    event.masked = event.body


def may_hold_secret(body: bytes) -> bool:
    if not (new := set(body.split(b'"')) - _harmless):
        return False
    text = b'"'.join(new).decode(errors="replace").lower()
    if is_secret_name(text) or any(sign in text for sign in _SIGNS) or ("@" in text and any(map(_has_login, new))):
        return True
    if len(_harmless) > _REMEMBERED_TEXTS:
        _harmless.clear()
    _harmless.update([part for part in new if len(part) <= _LONGEST_REMEMBERED][:_REMEMBERED_TEXTS])
    return False


def _has_login(text: bytes) -> bool:
    return b"@" in text and (b"://" in text or b":\\/" in text or b":/\\/" in text)
