"""git's names for a file's bytes."""


def blob_id(data: bytes, algorithm: str) -> str:
    import hashlib  # it loads OpenSSL, and only git's own diffs have ids

    return hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest()


def has_id(data: bytes, start: str) -> bool:
    """Whether git's name for these bytes starts so. All zeros stand for no file."""
    found = (blob_id(data, algorithm) for algorithm in ("sha1", "sha256"))
    return any(own.startswith(start) for own in found) if start.strip("0") else not data
