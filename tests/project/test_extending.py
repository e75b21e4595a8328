"""The diffs in docs/extending.md still apply to the source."""

import re

from agent_tools import ROOT

JAVA = ROOT / "java_ext/offramp_java/src/offramp"


def test_the_lines_that_each_diff_keeps_or_removes_stand_in_its_file():
    page = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
    diffs = re.findall(r"^```diff\n--- (\S+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert len(diffs) == page.count("```diff") > 0
    for name, diff in diffs:
        source = ((JAVA if name.endswith(".java") else ROOT) / name).read_text(encoding="utf-8")
        for hunk in diff.split("@@\n"):
            old = "".join(f"{line[1:]}\n" for line in hunk.splitlines() if line[:1] != "+")
            assert old, f"a hunk for {name} does not say where it goes"
            assert f"\n{old}" in source, f"{name} no longer has these lines:\n{old}"
