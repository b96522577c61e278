"""Writing files so that a failure leaves the earlier ones whole."""

import os
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


def write_whole(contents: Mapping[FilePath, bytes]) -> None:
    """Write a draft beside each file, and only then put the drafts in their places."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            target = Path(path).expanduser().resolve()
            draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
            drafts[target] = draft
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for target, draft in drafts.items():
            os.replace(draft, target)
    except OSError as error:
        # The message names the user's file, not its draft.
        raise OSError(error.errno, error.strerror, str(target)) from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
