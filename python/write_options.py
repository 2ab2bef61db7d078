"""Writes cosen/options.py, which tells editors and type checkers of the command line's flags.

The build runs it in the package's folder, where the extension lies.
"""

import importlib
import sys
from pathlib import Path

HEAD = '''"""Each verb's keywords, for `**options`. Generated from the command line's flags."""

from typing import TypedDict

from cosen._types import Setting
'''
TYPES = {"toggle": "bool | None", "whole_number": "int | None", "number": "float | None"}


def main() -> None:
    sys.path.append(".")
    lines = [HEAD]
    for verb, keywords in importlib.import_module("_core").keywords().items():
        lines.append(f"\nclass {verb}Options(TypedDict, total=False):")
        for keyword in keywords:
            for name in keyword.names:
                annotation = TYPES.get(keyword.kind.name, "Setting")
                lines += [f"    {name.replace('-', '_')}: {annotation}", f"    {keyword.help!r}"]
    Path("options.py").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
