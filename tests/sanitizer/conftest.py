import json
import subprocess
import sys
from pathlib import Path

import pytest

import ascendsim


@pytest.fixture(scope="session")
def host_source():
    return Path(__file__).with_name("programs") / "host.asc"


@pytest.fixture(scope="session")
def host(host_source, tmp_path_factory):
    ascendsim.activate()
    program = tmp_path_factory.mktemp("host") / "host"
    subprocess.run(["bisheng", host_source, "-o", program], check=True)
    return program


@pytest.fixture
def run(tmp_path):
    """`ascendsim run` with these words. The result has its `findings`."""

    def run_with(*words):
        report = tmp_path / "run.json"
        command = [sys.executable, "-m", "ascendsim", "run", "--json", report, *map(str, words)]
        result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        result.findings = json.loads(report.read_bytes())["findings"] if report.exists() else None
        return result

    return run_with
