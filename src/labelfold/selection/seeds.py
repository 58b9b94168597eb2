"""Seeds that depend on names, never on order."""

import hashlib


def derive_seed(*names: str | int) -> int:
    """A 32-bit seed that is the same for the same names on every machine."""
    digest = hashlib.sha256("/".join(map(str, names)).encode()).digest()
    return int.from_bytes(digest[:4])
