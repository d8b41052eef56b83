"""What host code does with memory while streams may still use it."""

import pytest

from harness import line_of
from sanitizer.mutants import EXAMPLES

SCENARIOS = {
    "free": (2, "aclrtFree frees an allocation of 1024 bytes while kernel invert may still be using it"),
    "read_back": (2, "aclrtMemcpy reads bytes 508 to 512 of an allocation of 1024 bytes while kernel invert"),
    "early_event": (2, "aclrtMemset writes bytes 0 to 1024"),
    "streams": (2, "may still be writing it on another stream"),
    "held_stream": (2, "while aclrtMemsetAsync may still be writing it on another stream"),
    "pinned": (2, "aclrtFreeHost frees an allocation of 1024 bytes while aclrtMemcpyAsync"),
    "callback": (2, "aclrtFree frees"),
    "double_free": (2, "was freed already"),
    "long_copy": (1, "1024 bytes at offset 32 run past a device allocation of 1024 bytes"),
    "leak": (1, "1024 bytes of device memory leak, in 1 allocation"),
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_faulty_program_is_reported_and_its_twin_is_silent(run, host, host_source, name):
    count, words = SCENARIOS[name]
    result = run("--leak-check", host, name, 0)
    (finding,) = result.findings
    assert (result.returncode, finding["kind"], finding["severity"]) == (3, "host", "error")
    assert words in finding["message"]
    text = host_source.read_text(encoding="utf-8")
    lines = [(str(host_source), line_of(text, f"// {name} {number + 1}")) for number in range(count)]
    assert [(location["file"], location["line"]) for location in finding["locations"]] == lines

    fixed = run("--leak-check", host, name, 1)
    assert (fixed.returncode, fixed.findings) == (0, [])


def test_leaks_are_reported_only_on_request(run, host):
    assert run(host, "leak", 0).findings == []


def test_what_the_host_wrote_by_pointer_counts_as_written(run, host):
    assert run(host, "by_pointer", 1).findings == []
    unwritten = run(host, "by_pointer", 0)
    assert [(each["severity"], each["kind"]) for each in unwritten.findings] == [("warning", "uninitialized")]
    assert unwritten.returncode == 0


@pytest.mark.parametrize("name", ["add", "softmax", "matmul"])
def test_an_example_without_its_stream_synchronisation(run, tmp_path, name):
    lines = (EXAMPLES / f"{name}.asc").read_text(encoding="utf-8").splitlines(keepends=True)
    mutant = "".join(line for line in lines if "aclrtSynchronizeStream" not in line)
    (tmp_path / "mutant.asc").write_text(mutant, encoding="utf-8")
    findings = run("mutant.asc").findings
    assert {finding["kind"] for finding in findings} == {"host"}
    lines = [location["line"] for location in findings[0]["locations"]]
    assert lines == [line_of(mutant, "DEVICE_TO_HOST"), line_of(mutant, "<<<")]
