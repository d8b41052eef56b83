"""The HTML report, as headless Chromium shows it."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

# Works the first timeline as a reader would, and leaves what it saw in the page.
READER = """<script>
const find = (name) => document.querySelector(name), canvas = find(".tracks");
const box = canvas.getBoundingClientRect();
const seen = {windows: [], errors: window.errors};
const note = () => seen.windows.push(find(".window").textContent);
const at = (x, y) => ({clientX: box.left + x, clientY: box.top + y, cancelable: true});
const pixel = (x, y) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data];
note();
seen.colours = [...new Set(Array.from({length: 600}, (_, x) => pixel(300 + x, 24).join()))];
for (let x = 400; !find(".pointed").textContent && x < 900; ++x)
  canvas.dispatchEvent(new PointerEvent("pointermove", at(x, 24)));
seen.pointed = find(".pointed").textContent;
find("button").click(); note();
canvas.dispatchEvent(new PointerEvent("pointerdown", at(500, 24)));
canvas.dispatchEvent(new PointerEvent("pointermove", at(400, 24)));
canvas.dispatchEvent(new PointerEvent("pointerup", at(400, 24))); note();
canvas.dispatchEvent(new WheelEvent("wheel", {...at(500, 24), ctrlKey: true, deltaY: -1})); note();
find("[data-zoom=Infinity]").click(); note();
seen.advice = find(".advice").textContent;
seen.source = find(".source").textContent;
seen.markup = document.querySelectorAll(".source b").length;
seen.requests = performance.getEntriesByType("resource").length;
seen.dot = find(".roofline circle").getBBox().width;
document.body.dataset.seen = JSON.stringify(seen);
</script>"""


def page_of(demo, name, *arguments):
    result = demo.ascendsim("run", f"--report={name}", "--", "./demo", *arguments)
    assert result.returncode == 0, result.stderr
    return (demo.folder / name).read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_page_in_a_browser(demo, tmp_path):
    page = page_of(demo, "single.html", "add", "50", "1")
    page = page.replace(
        "<body>", "<body><script>errors = []; onerror = (text) => { errors.push(text) }</script>"
    )
    (tmp_path / "page.html").write_text(page.replace("</body>", READER + "</body>"), encoding="utf-8")
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --window-size=1200,900 --dump-dom"
    )
    command = [
        "chromium",
        *flags.split(),
        f"--user-data-dir={tmp_path / 'user'}",
        (tmp_path / "page.html").as_uri(),
    ]
    shown = subprocess.run(
        command + ["--no-sandbox"] * (os.geteuid() == 0), capture_output=True, text=True, timeout=120
    )
    seen = json.loads(html.unescape(re.search(r'data-seen="([^"]*)"', shown.stdout)[1]))

    assert (seen["errors"], seen["requests"], seen["markup"], seen["dot"]) == ([], 0, 0, 8)
    whole, half, dragged, closer, again = (
        [float(x) for x in re.findall(r"[\d.]+", text)] for text in seen["windows"]
    )
    assert half == pytest.approx([whole[1] / 4, whole[1] * 3 / 4], abs=0.01)
    assert dragged[0] > half[0] and dragged[1] - dragged[0] == pytest.approx(whole[1] / 2, abs=0.01)
    assert closer[1] - closer[0] == pytest.approx(whole[1] * 0.4, abs=0.01)
    assert again == whole
    assert "42,120,214,255" in seen["colours"]
    assert seen["pointed"].startswith("core0.veccore0, MTE2: DataCopy at =demo.asc:")
    assert "MTE2 bound, and copies never overlap compute: use two buffers" in seen["advice"]
    assert "// <b>in</b>" in seen["source"]


def test_the_advice_goes_with_its_cause(demo):
    page = page_of(demo, "double.html", "add", "500", "2")
    assert "never overlap" not in page
    assert "It uses 4 of 48 vector cores" in page
    assert "moves 4096 bytes at a time" in page
    assert "16.0 KiB of 192.0 KiB" in page


def test_each_kernel_is_shown_once(demo):
    assert re.findall(r'<h2>(\w+) <span class="time">', page_of(demo, "all.html")) == [
        f"{name}_k" for name in ("add", "sub", "mul", "div", "abs")
    ]


def test_findings_are_shown_without_any_profile(demo):
    demo.ascendsim("run", "--report=failed.html", "--blocks=1", "--", "./demo", "meet")
    assert "error[not-modelled]: SyncAll" in (demo.folder / "failed.html").read_text(encoding="utf-8")
