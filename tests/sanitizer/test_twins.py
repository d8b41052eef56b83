"""Each faulty kernel is reported on the right lines, and its fixed twin is silent."""

import shutil

import pytest

from sanitizer.twins import ALL, twins_of


def check_faulty(twins):
    findings, _ = twins.run(fixed=False)
    described = "\n".join(finding.describe() for finding in findings)
    assert [(each.severity, each.kind) for each in findings] == [(twins.severity, twins.kind)], described
    assert tuple(location.line for location in findings[0].locations) == twins.lines, described
    assert all(location.file.endswith(f"/{twins.family}.asc") for location in findings[0].locations)
    assert twins.words in described


@pytest.mark.parametrize("twins", ALL, ids=str)
def test_the_faulty_twin_is_reported(twins):
    check_faulty(twins)


@pytest.mark.parametrize("twins", ALL, ids=str)
def test_the_fixed_twin_is_silent(twins):
    assert twins.run(fixed=True)[0] == ()


@pytest.mark.parametrize("twins", twins_of("manual_sync"), ids=str)
def test_auto_sync_mends_what_the_compiler_orders(twins):
    assert twins.run(fixed=False, auto_sync=True)[0] == ()


@pytest.mark.skipif(not shutil.which("clang++"), reason="clang++ is not installed")
@pytest.mark.parametrize("twins", twins_of("pointers"), ids=str)
def test_clang_shows_raw_pointers_too(twins, monkeypatch):
    monkeypatch.setenv("ASCENDSIM_CXX", "clang++")
    check_faulty(twins)
    assert twins.run(fixed=True)[0] == ()
