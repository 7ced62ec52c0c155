import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def code_in(page, language):
    """All of a page's examples in that language, as one text."""
    blocks = re.findall(
        rf"^```{language}\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.S | re.M
    )
    assert blocks
    return "\n".join(blocks)
