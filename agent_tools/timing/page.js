"use strict";
// Draws the timeline. Times are in cycles, and a span is [start, end, form, instructions].
const element = (id) => document.getElementById(id);
const { mhz, end, forms, cores } = JSON.parse(element("timeline").textContent);
const LEFT = 104, AXIS = 22, LANE = 26, STRIPE = 4, CORE_GAP = 6, SPANS_AT_FIRST = 48;
const style = getComputedStyle(document.body);
const microseconds = (cycles) => `${+(cycles / mhz).toPrecision(5)} us`;
const heightOf = (core) => core.lanes.length * STRIPE + CORE_GAP;
let core = cores[0], view = [0, end];

function prepare(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return pen;
}

function scaleOf(pen, [from, to]) {
  const width = pen.canvas.clientWidth - LEFT;
  return (time) => LEFT + Math.min(1, Math.max(0, (time - from) / (to - from))) * width;
}

function label(pen, text, x, y) {
  pen.globalAlpha = 1;
  pen.fillStyle = style.color;
  pen.fillText(text, x, y);
}

function drawAxis(pen, [from, to], height) {
  const x = scaleOf(pen, [from, to]), rough = (to - from) / mhz / 10, power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= rough) * power * mhz;
  for (let time = Math.ceil(from / step) * step; time < to; time += step) {
    label(pen, microseconds(time), x(time) + 3, 9);
    pen.globalAlpha = 0.15;
    pen.fillRect(x(time), 0, 1, height);
  }
}

function drawBins(pen, lane, x, top, height, from = 0) {
  pen.fillStyle = style.getPropertyValue(`--${lane.pipe}`);
  for (const [width, bins] of lane.bins)
    bins.forEach((percent, at) => {
      const left = Math.round(x(Math.max(from, at * width))), right = Math.round(x((at + 1) * width));
      pen.globalAlpha = percent / 100;
      if (right > left) pen.fillRect(left, top, right - left, height);
    });
}

function drawLane(pen, lane, x, top) {
  label(pen, lane.pipe, 0, top + LANE / 2);
  // The scalar unit's issuing has no spans, and neither has the end of a long run.
  drawBins(pen, lane, x, top + 3, LANE - 6, lane.pipe === "scalar" ? 0 : core.until ?? Infinity);
  pen.globalAlpha = 1;
  for (const [start, stop, form] of lane.spans) {
    if (stop < view[0] || start > Math.min(view[1], core.until ?? Infinity)) continue;
    const width = x(stop) - x(start), shown = width > 3 ? width - 1 : width;
    if (forms[form][2]) pen.fillRect(x(start), top + LANE / 2, shown, 1);
    else pen.fillRect(x(start), top + 3, shown, LANE - 6);
  }
}

function draw() {
  const height = AXIS + core.lanes.length * LANE, pen = prepare(element("pipes"), height);
  drawAxis(pen, view, height);
  core.lanes.forEach((lane, at) => drawLane(pen, lane, scaleOf(pen, view), AXIS + at * LANE));
}

function drawCores() {
  const height = cores.reduce((sum, one) => sum + heightOf(one), AXIS), pen = prepare(element("cores"), height);
  drawAxis(pen, [0, end], height);
  let top = AXIS;
  for (const one of cores) {
    label(pen, one.name, 0, top + (heightOf(one) - CORE_GAP) / 2);
    one.lanes.forEach((lane, at) => drawBins(pen, lane, scaleOf(pen, [0, end]), top + at * STRIPE, STRIPE));
    top += heightOf(one);
  }
}

function show(from, to) {
  const length = Math.min(end, Math.max(to - from, 20)), start = Math.max(0, Math.min(from, end - length));
  view = [start, start + length];
  draw();
}

function choose(number) {
  core = cores[(element("core").value = number)];
  element("cut").textContent = core.until === null ? "" : `After ${microseconds(core.until)}, shades show how busy each pipe is.`;
  draw();
}

// The first few rounds of the main loop show whether the pipes overlap.
function showFirstRounds() {
  const work = core.lanes.map((lane) => lane.spans.filter((span) => !forms[span[2]][2])).filter((spans) => spans.length);
  const long = work.filter((spans) => spans.length > SPANS_AT_FIRST).map((spans) => spans[SPANS_AT_FIRST / 4][1]);
  show(long.length ? Math.min(...work.map((spans) => spans[0][0])) : 0, long.length ? Math.max(...long) : end);
}

const pipes = element("pipes"), tip = element("tip");
const cyclesInPixel = () => (view[1] - view[0]) / (pipes.clientWidth - LEFT);
const timeAt = (event) => view[0] + (event.offsetX - LEFT) * cyclesInPixel();

pipes.onwheel = (event) => {
  event.preventDefault();
  const time = timeAt(event), factor = event.deltaY > 0 ? 1.3 : 1 / 1.3;
  show(...view.map((edge) => time + (edge - time) * factor));
};
pipes.onmousemove = (event) => {
  if (event.buttons) return show(...view.map((edge) => edge - event.movementX * cyclesInPixel()));
  const time = timeAt(event), lane = core.lanes[Math.floor((event.offsetY - AXIS) / LANE)];
  const span = lane?.spans.find(([start, stop]) => start <= time && time <= stop);
  tip.style.display = span ? "block" : "none";
  if (!span) return;
  const [instruction, place] = forms[span[2]];
  tip.textContent = `${span[3] > 1 ? `${span[3]} x ` : ""}${instruction}, ${microseconds(span[1] - span[0])}\n${place}`;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${event.clientY + 14}px`;
};
pipes.onmouseleave = () => (tip.style.display = "none");
element("cores").onclick = (event) => {
  let top = AXIS;
  choose(Math.max(0, cores.findIndex((one) => (top += heightOf(one)) > event.offsetY)));
  pipes.scrollIntoView({ block: "center" });
};
element("whole").onclick = () => show(0, end);
element("core").onchange = (event) => choose(event.target.value);
cores.forEach((one, number) => element("core").add(new Option(one.name, number)));
onresize = () => (draw(), drawCores());
choose(0), showFirstRounds(), drawCores();
