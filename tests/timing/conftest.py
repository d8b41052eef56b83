import pytest

from projects import Project
from timing.programs import PROGRAM


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A folder with `./demo`, whose source's name a spreadsheet would take for a formula."""
    project = Project(tmp_path_factory.mktemp("timing 计时"), {"=demo.asc": PROGRAM})
    result = project.run("bisheng", "=demo.asc", "-o", "demo", "-ldl")
    assert result.returncode == 0, result.stderr
    return project
