import re
from collections import Counter

from conftest import ROOT


def test_no_two_files_define_a_type_of_one_name():
    """The linker would silently give both the inline code of one, such as its std::vector's."""
    names = Counter()
    for folder in "core", "proto", "server", "client":
        for path in [*(ROOT / folder).rglob("*.h"), *(ROOT / folder).rglob("*.cc")]:
            text = re.sub(
                r"\nnamespace \{.*?\n\}  // namespace\n", "\n", path.read_text(), flags=re.S
            )
            names.update(
                re.findall(r"^(?:struct|class|enum class) (\w+)(?: :[^:{][^{]*)? \{", text, re.M)
            )
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
