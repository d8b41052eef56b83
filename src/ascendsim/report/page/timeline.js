// Draws each timeline, and lets the reader zoom, move and point.
const ROW = 16, GUTTER = 150, FIELDS = 4;

function setUp(root) {
  const data = JSON.parse(root.querySelector("script").textContent);
  const rows = data.cores.flatMap((core) =>
    core.tracks.map(([pipe, spans], index) => ({ core: core.name, first: index === 0, pipe, spans })));
  const [axis, canvas, scroll] = [".axis", ".tracks", ".scroll"].map((name) => root.querySelector(name));
  const colours = getComputedStyle(root);
  let from = 0, length = data.end, dragged = null;
  const width = () => scroll.clientWidth - GUTTER;
  const xOf = (cycle) => GUTTER + (cycle - from) / length * width();
  const cycleAt = (x) => from + (x - GUTTER) / width() * length;
  const time = (cycles) => `${+(cycles / data.mhz).toFixed(3)} us`;

  function penFor(target, height) {
    target.width = scroll.clientWidth * devicePixelRatio;
    target.height = height * devicePixelRatio;
    target.style.width = `${scroll.clientWidth}px`;
    const pen = target.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    return pen;
  }

  function drawAxis() {
    const pen = penFor(axis, 18), rough = length / data.mhz / 8, power = 10 ** Math.floor(Math.log10(rough));
    const step = [1, 2, 5, 10].find((factor) => factor * power >= rough) * power * data.mhz;
    for (let cycle = Math.ceil(from / step) * step; cycle < from + length; cycle += step) {
      pen.fillRect(xOf(cycle), 4, 1, 14);
      pen.fillText(time(cycle), xOf(cycle) + 4, 13);
    }
  }

  // A span that starts before the last has ended is drawn from there on.
  function drawRow(pen, row, top) {
    pen.fillStyle = "#dde1e6";
    if (row.first) pen.fillRect(0, top, scroll.clientWidth, 1);
    pen.fillStyle = "#1b1f24";
    pen.fillText(row.first ? row.core : "", 4, top + 12);
    pen.fillText(row.pipe, GUTTER - 38, top + 12);
    const colour = colours.getPropertyValue(`--${row.pipe}`);
    for (let at = 0, reached = GUTTER; at < row.spans.length; at += FIELDS) {
      const left = Math.max(xOf(row.spans[at]), reached);
      const right = Math.min(xOf(row.spans[at + 1]), scroll.clientWidth);
      if (right <= left) continue;
      reached = right;
      pen.fillStyle = colour;
      pen.fillRect(left, top + 2, right - left - (right - left > 3 ? 0.7 : 0), ROW - 3);
      if (right - left < 30) continue;
      const name = data.labels[row.spans[at + 2]].split(" ")[0];
      pen.fillStyle = "#fff";
      if (pen.measureText(name).width + 6 < right - left) pen.fillText(name, left + 3, top + 12);
    }
  }

  function show(newFrom, newLength) {
    length = Math.min(Math.max(newLength, 20), data.end);
    from = Math.min(Math.max(newFrom, 0), data.end - length);
    const pen = penFor(canvas, rows.length * ROW);
    rows.forEach((row, index) => drawRow(pen, row, index * ROW));
    drawAxis();
    root.querySelector(".window").textContent = `${time(from)} to ${time(from + length)}`;
  }

  function zoom(factor, around = from + length / 2) {
    const newLength = Math.min(Math.max(length * factor, 20), data.end);
    show(around - (around - from) * newLength / length, newLength);
  }

  function describe(event) {
    const row = rows[Math.floor(event.offsetY / ROW)], cycle = cycleAt(event.offsetX);
    for (let at = 0; row && event.offsetX >= GUTTER && at < row.spans.length; at += FIELDS) {
      const [start, end, label, count] = row.spans.slice(at, at + FIELDS);
      if (cycle < start || cycle > end) continue;
      const others = count > 1 ? ` and ${count - 1} more` : "";
      return `${row.core}, ${row.pipe}: ${data.labels[label]}${others}, from ${time(start)} for ${time(end - start)}`;
    }
    return "";
  }

  for (const button of root.querySelectorAll("button")) button.onclick = () => zoom(Number(button.dataset.zoom));
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(event.deltaY > 0 ? 1.25 : 0.8, cycleAt(event.offsetX));
  }, { passive: false });
  canvas.onkeydown = (event) => {
    const factor = { "+": 0.5, "-": 2 }[event.key], shift = { ArrowLeft: -0.2, ArrowRight: 0.2 }[event.key];
    if (factor) zoom(factor);
    if (shift) show(from + shift * length, length);
  };
  canvas.onpointerdown = (event) => { dragged = cycleAt(event.offsetX); };
  canvas.onpointerup = canvas.onpointerleave = () => { dragged = null; };
  canvas.onpointermove = (event) => {
    if (dragged !== null) show(from + dragged - cycleAt(event.offsetX), length);
    root.querySelector(".pointed").textContent = describe(event);
  };
  addEventListener("resize", () => show(from, length));
  show(0, data.end);
}

document.querySelectorAll(".timeline").forEach(setUp);
