"""The version inside a stored file, and the digest by which data is known again."""

import hashlib

from tactree.core.errors import Place
from tactree.core.problems import mistake


def check_format(found: object, newest: int, place: Place, what: str) -> None:
    """Raise `InputError` unless `found` is a format from 1 to `newest`.

    Call this before looking at anything else in the file, since all else may have changed.
    """
    if not str(found).isdecimal() or int(str(found)) < 1:
        cause = f"this is no {what} from tactree: it has no format number"
        raise mistake(place, f"{cause}; check the path")
    if int(str(found)) > newest:
        cause = f"this {what} has format {found}, and this tactree reads up to {newest}"
        raise mistake(place, f"{cause}; a newer tactree made it, so upgrade")


def digest(*parts: bytes) -> str:
    """Stored files hold these, so how they are computed must never change."""
    return hashlib.sha256(b"".join(parts)).hexdigest()[:12]
