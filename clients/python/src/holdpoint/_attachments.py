"""Reads the files that an approval covers, as the TypeScript SDK does."""

from __future__ import annotations

import hashlib
import json
import os
import re
import stat
from collections.abc import Iterator, Sequence

from ._errors import AttachmentError

_MAX_ATTACHMENTS = 16
_MAX_CONTENT_BYTES = 65_536
# Of all contents as JSON, which leaves most of a request's 1 MiB to the call itself.
_MAX_SHOWN_BYTES = 256 * 2**10
_MAX_HASHED_BYTES = 256 * 2**20
_MAX_FOLDER_ENTRIES = 5000
_CREDENTIAL = re.compile(
    r"/\.(?:ssh|aws|gnupg|kube|docker|azure|holdpoint|config/(?:gcloud|gh))/"
    r"|/(?:\.env(?:\.[^/]*)?|\.envrc|\.netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|kubeconfig|(?:credentials?|secrets?)(?:\.(?:json|ya?ml|toml|ini|txt))?)$"
    r"|\.(?:env|pem|key|p12|pfx|jks|token|tfvars|tfstate)$",
    re.IGNORECASE,
)

Attachment = dict[str, str]


def paths_to_attach(given: Sequence[str | os.PathLike[str]], kind: object) -> list[str]:
    if isinstance(given, (str, os.PathLike)):
        raise TypeError("`attach` takes a list of paths.")
    if given and kind != "tool":
        raise TypeError('`attach` is for an ask of the kind "tool".')
    return [os.fspath(path) for path in given]


def assert_present(paths: list[str]) -> None:
    for path in paths:
        if not os.path.exists(path):
            raise AttachmentError(f'Cannot attach "{path}". Name a file or a folder that exists.')


def read_attachments(paths: list[str]) -> list[Attachment]:
    """A folder stands for its files. Those past the limit share one digest, so that every one is bound."""
    found, room = [], _MAX_SHOWN_BYTES
    for path in dict.fromkeys(file for named in paths for file in _files_in(named)):
        attachment = _read(path)
        size = len(json.dumps(attachment["content"])) if "content" in attachment else 0
        if size > room:
            attachment = {"path": path, "digest": attachment["digest"], "omitted": "too_large"}
        else:
            room -= size
        found.append(attachment)
    if len(found) <= _MAX_ATTACHMENTS:
        return found
    rest = [[each["path"], each["digest"]] for each in found[_MAX_ATTACHMENTS - 1 :]]
    more = {"path": f"{len(rest)} more files", "digest": _digest_of(rest), "omitted": "too_large"}
    return [*found[: _MAX_ATTACHMENTS - 1], more]


def changes_between(before: list[Attachment], after: list[Attachment]) -> list[str]:
    changed = [each for each in before + after if each not in before or each not in after]
    return list(dict.fromkeys(json.dumps(each["path"], ensure_ascii=False) for each in changed))


def _digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _files_in(named: str) -> Iterator[str]:
    waiting, entries = [named], 0
    while waiting:
        path = waiting.pop()
        if not os.path.isdir(path):
            yield path
            continue
        names = sorted(set(os.listdir(path)) - {".git"}, reverse=True)
        entries += len(names)
        if entries > _MAX_FOLDER_ENTRIES:
            raise AttachmentError(
                f'Cannot attach "{named}": over {_MAX_FOLDER_ENTRIES} files. Name a smaller folder.'
            )
        waiting += [os.path.join(path, name) for name in names]


def _read(path: str) -> Attachment:
    digest = hashlib.sha256()
    if not os.path.exists(path):
        return {"path": path, "digest": digest.hexdigest(), "omitted": "missing"}
    status = os.stat(path)
    # To read a pipe would take its bytes from the action, and a device may have no end.
    if not stat.S_ISREG(status.st_mode):
        raise AttachmentError(
            f'Cannot attach "{path}": it is not a regular file, so no approval can cover what it holds. '
            "Save that to a file first."
        )
    names = (os.path.abspath(path), os.path.realpath(path))
    omitted = "credential" if any(_CREDENTIAL.search(name.replace("\\", "/")) for name in names) else None
    if status.st_size > _MAX_HASHED_BYTES:
        # Too long to read twice. Any write moves the time of change, which cannot be set.
        identity = [status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns]
        return {"path": path, "digest": _digest_of(identity), "omitted": omitted or "too_large"}

    with open(path, "rb") as file:
        start = file.read(_MAX_CONTENT_BYTES + 1)
        digest.update(start)
        while file.tell() < status.st_size and (chunk := file.read(2**20)):
            digest.update(chunk)
    bound = {"path": path, "digest": digest.hexdigest()}
    if omitted or len(start) > _MAX_CONTENT_BYTES:
        return {**bound, "omitted": omitted or "too_large"}
    content = start.decode(errors="replace")
    is_text = "\0" not in content and content.encode() == start
    return {**bound, "content": content} if is_text else {**bound, "omitted": "binary"}
