import html
import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any


class Report(Mapping[str, Any]):
    """What a verb found: the fields of `metrics.json`, by name.

    It prints as the command line's table, and a notebook shows it as `report.html`.
    """

    def __init__(self, json: str, text: str, html: str) -> None:
        self.json = json
        self.text = text
        self.html = html

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return dict(json.loads(self.json))

    def __getitem__(self, name: str) -> Any:  # noqa: ANN401
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return self.text.rstrip("\n")

    def _repr_html_(self) -> str | None:
        if not self.html:
            return None
        # The frame keeps the page's styles out of the notebook.
        return (
            f'<iframe sandbox title="cosen report" srcdoc="{html.escape(self.html)}" '
            'style="width: 100%; height: 40rem; border: 0"></iframe>'
        )
