// One run's pauses: the map before and after each, the reasons, and the followed objects.
"use strict";

const MAP_WIDTH = 600;
const GRID_HEIGHT = 250;
const BAR_HEIGHT = 90;
const GAP = 10;

const CAUSES = {
  "Allocation Failure": "The program asked for an object, and there was no room for it.",
  "G1 Evacuation Pause": "Eden had filled the regions that it was allowed.",
  "G1 Humongous Allocation": "A humongous object found no run of free regions.",
  "G1 Compaction Pause": "Evacuation could not make room, so the whole heap is compacted.",
  "System.gc()": "The program asked for a collection.",
};

// Draws a map. Each panel gives a function from an offset within it to a point.
class MapDrawing {
  constructor(run, map, textSize) {
    this.run = run;
    this.textSize = textSize;
    this.shapes = [];
    this.locators = [];
    this.height = 0;

    const share = panel => panel.isGrid ? 0 : {eden: 1.7, survivor: 1}[ROLES[panel.role]] ?? 0;
    const shares = map.reduce((sum, panel) => sum + share(panel), 0);
    const rowHeight = 2.6 * textSize + BAR_HEIGHT + GAP;
    let left = 0;
    this.height = shares ? rowHeight : 0;
    for (const panel of map) {
      const width = (MAP_WIDTH + GAP) * share(panel) / (shares || 1);
      if (panel.isGrid) {
        this.addGrid(panel);
      } else if (width) {
        this.addSpace(panel, left, 0, width - GAP);
      } else {
        this.addSpace(panel, 0, this.height, MAP_WIDTH);
        this.height += rowHeight;
      }
      left += width;
    }
  }

  addBox(x, y, width, height, role, more = {}) {
    if (width > 0)
      this.shapes.push(svg("rect", {x, y, width, height, fill: this.run.colours[role], ...more}));
  }

  // Full cells that follow one another become one shape.
  addCells(cells, x, y, width, height) {
    const step = width / cells.length;
    for (let i = 0, end; i < cells.length; i = end) {
      const fullness = cells[i] % LEVELS / (LEVELS - 1);
      for (end = i + 1; fullness === 1 && cells[end] === cells[i];)
        end++;
      this.addBox(x + i * step, y, (end - i) * step * fullness, height,
                  Math.floor(cells[i] / LEVELS));
    }
  }

  addSpace(panel, x, top, width) {
    const y = top + 2.6 * this.textSize;
    const middle = x + width / 2;
    const [used, capacity] = [panel.used, panel.capacity].map(formatBytes);
    this.shapes.push(
      label(middle, top + this.textSize, this.textSize,
            panel.note ? `${panel.name}: ${panel.note}` : panel.name),
      label(middle, top + 2.2 * this.textSize, 0.85 * this.textSize, `${used} of ${capacity}`));
    this.addBox(x, y, width, BAR_HEIGHT, 0,
                {"data-space": panel.name, "data-used": panel.used,
                 stroke: this.run.colours[panel.role]});
    if (panel.cells.length)
      this.addCells(panel.cells, x, y, width, BAR_HEIGHT);
    else
      this.addBox(x, y, width * panel.used / panel.capacity, BAR_HEIGHT, panel.role);
    this.locators.push(offset => [x + width * offset / panel.capacity, y + BAR_HEIGHT / 2]);
  }

  // The grid has room for the largest heap of the run, so a region never changes its place.
  addGrid(panel) {
    const top = this.height;
    const aspect = panel.lineSize ? 4 : 1;
    const places = Math.ceil(this.run.gridBytes / panel.capacity);
    const columns = Math.ceil(Math.sqrt(places * MAP_WIDTH / GRID_HEIGHT / aspect));
    const width = MAP_WIDTH / columns;
    const height = width / aspect;
    const gap = Math.max(height / 14, 0.7);
    const corner = index => [index % columns * width, top + Math.floor(index / columns) * height];
    const counts = ROLES.map(() => 0);

    for (let i = 0; i * panel.cellsPerBox < panel.cells.length; i++) {
      const cells = panel.cells.subarray(i * panel.cellsPerBox, (i + 1) * panel.cellsPerBox);
      const role = Math.floor(cells[0] / LEVELS);
      const [x, y] = corner(i);
      counts[role]++;
      this.addBox(x, y, width - gap, height - gap, role,
                  {"data-space": ROLES[role], "fill-opacity": role ? 0.25 : 1});
      this.addCells(cells, x, y, width - gap, height - gap);
      if (role > 1 && height >= this.textSize)
        this.shapes.push(label(x + (width - gap) / 2, y + height * 0.68, height * 0.55,
                               ROLES[role][0].toUpperCase()));
    }
    this.height += Math.ceil(places / columns) * height + GAP;
    this.addLegend(panel, counts);
    this.locators.push(offset => {
      const [x, y] = corner(Math.floor(offset / panel.capacity));
      return [x + width * (offset % panel.capacity) / panel.capacity, y + height / 2];
    });
  }

  addLegend(panel, counts) {
    const size = 0.85 * this.textSize;
    const unit = panel.lineSize ? "block" : "region";
    const what = panel.regionsPerBox > 1 ? `${panel.regionsPerBox} ${unit}s` : `a ${unit}`;
    let x = 0;
    counts.forEach((count, role) => {
      if (!count)
        return;
      const text = `${count} ${ROLES[role]}`;
      if (x + size * (1.3 + 0.62 * text.length) > MAP_WIDTH)
        [x, this.height] = [0, this.height + 1.3 * size];
      this.addBox(x, this.height, size, size, role);
      this.shapes.push(label(x + 1.3 * size, this.height + 0.85 * size, size, text, "start"));
      x += size * (2 + 0.62 * text.length);
    });
    this.shapes.push(label(0, this.height + 2.2 * size, size,
                           `Each box is ${what}: ${formatBytes(panel.capacity)}`, "start"));
    this.height += 2.6 * size;
  }

  // Neighbours are often too close to tell apart, so a marker steps aside and points at its place.
  addMarkers(objects, side) {
    const radius = 0.68 * this.textSize;
    const taken = [];
    for (const object of objects.filter(each => each[side]?.panel >= 0)) {
      const [x, y] = this.locators[object[side].panel](object[side].offset);
      const direction = x > MAP_WIDTH * 0.88 ? -1 : 1;
      const cy = Math.max(y - 1.6 * radius, radius);
      let cx = Math.min(Math.max(x + direction * radius, radius), MAP_WIDTH - radius);
      while (taken.some(([ox, oy]) => Math.hypot(ox - cx, oy - cy) < 2 * radius))
        cx += direction * radius / 2;
      taken.push([cx, cy]);

      const colour = object.fate === "died" ? "#b3261e" : "#1c2530";
      const letter = label(cx, cy + 0.48 * radius, 1.35 * radius, object.letter);
      letter.style.fill = "white";
      this.shapes.push(svg("path", {d: `M${x} ${y + radius / 2}L${cx} ${cy}`, stroke: colour}),
                       svg("circle", {cx: x, cy: y + radius / 2, r: 2, fill: colour}),
                       svg("circle", {cx, cy, r: radius, fill: colour}), letter);
    }
  }

  toElement(description) {
    return svg("svg", {viewBox: `-1 0 ${MAP_WIDTH + 2} ${this.height}`, role: "img",
                       "aria-label": description}, ...this.shapes);
  }
}

function describeNote({when, name, amount, reason}) {
  if (when === "concurrent")
    return `Since the last pause: ${name} ran for ${(amount / 1000).toFixed(1)} ms.`;
  const decision = when === "before" ? `Since the last pause: ${name}` : capitalise(name);
  return `${decision}${amount ? ` (${formatBytes(amount)})` : ""}: ${reason}.`;
}

function listReasons(step) {
  const lines = step.notes.filter(note => note.when !== "within").map(describeNote);
  if (step.cause)
    lines.push(CAUSES[step.cause] ?? `The cause: ${step.cause}.`);
  else if (step.kind === "cycle")
    lines.push("A step of a concurrent cycle, for which the program must stop.");
  lines.push(...step.notes.filter(note => note.when === "within").map(describeNote));
  if (step.after) {
    const freed = Math.max(sumUsed(step.before) - sumUsed(step.after), 0);
    lines.push(`It freed ${freed ? formatBytes(freed) : "nothing"}`
               + (step.copied ? `, and moved ${formatBytes(step.copied)}` : "")
               + (step.promoted ? `; ${formatBytes(step.promoted)} became old.` : "."));
  }
  if (step.threshold === 0)
    lines.push("The next collection promotes all that survives.");
  else if (step.threshold > 0)
    lines.push(`The next collection promotes objects of age ${step.threshold} or more.`);
  return lines;
}

function describeFate({fate, before, after}) {
  const age = after?.age > 0 ? `, age ${after.age}` : "";
  if (fate === "died")
    return `died in ${before.space}`;
  if (fate === "stayed")
    return `stays in ${after.space}${age}`;
  return before.space === after.space && after.panel === before.panel
    ? `moved within ${after.space}${age}` : `moved from ${before.space} to ${after.space}${age}`;
}

class HeapView extends Stepper {
  constructor(run) {
    super(`The pause of ${run.name}`);
    this.run = run;
    run.gridBytes = run.steps.flatMap(step => [...step.before, ...step.after ?? []])
      .reduce((most, panel) => !panel.isGrid ? most
        : Math.max(most, panel.cells.length / panel.cellsPerBox * panel.capacity), 0);
    this.slider.max = run.steps.length - 1;
    this.cursor = svg("path", {stroke: "#b3261e", "stroke-width": 2,
                               "vector-effect": "non-scaling-stroke"});
    this.title = html("h2", {"aria-live": "polite"});
    this.body = html("div");

    const pauses = run.steps.length - 1;
    const count = run.omitted ? `the first ${pauses} of ${pauses + run.omitted}` : pauses;
    this.element = html("section", {},
      html("h1", {}, html("b", {}, run.collector),
           `, heap of ${formatBytes(run.maximum)}, ${count} pause${count === 1 ? "" : "s"} `,
           html("span", {class: "quiet"}, `(${run.name})`)),
      this.drawTimeline(), this.slider, this.title, this.body);
  }

  drawTimeline() {
    const levels = this.run.steps.map(step => [step.before, step.after ?? step.before].map(sumUsed));
    const peak = levels.reduce((most, pair) => Math.max(most, ...pair), 1);
    const points = levels.flatMap((pair, i) => pair.map(used => `${i},${1 - used / peak}`));
    const timeline = svg("svg", {class: "timeline", viewBox: `0 0 ${this.last || 1} 1`,
                                 preserveAspectRatio: "none", role: "img"},
      svg("title", {}, `The heap in use at each pause, up to ${formatBytes(peak)}`),
      svg("polygon", {points: `0,1 ${points.join(" ")} ${this.last},1`, fill: "#b9d0ec"}),
      this.cursor);
    timeline.addEventListener("click", event => {
      const {left, width} = timeline.getBoundingClientRect();
      this.go(Math.round((event.clientX - left) / width * this.last));
    });
    return timeline;
  }

  get step() { return this.run.steps[this.position]; }

  describe() {
    const {kind, number, name, seconds, milliseconds} = this.step;
    return kind === "exit" ? `At exit, after ${seconds.toFixed(2)} s`
      : `GC(${number}) Pause ${name}, at ${seconds.toFixed(2)} s, for ${milliseconds.toFixed(2)} ms`;
  }

  drawMap(side) {
    const map = this.step[side];
    const heading = `${this.step.after ? capitalise(side) : "At exit"}: `
                    + `${formatBytes(sumUsed(map))} in use`;
    const drawing = new MapDrawing(this.run, map, this.isNarrow ? 19 : 16);
    drawing.addMarkers(this.step.objects, side);
    return html("div", {class: side}, html("h3", {}, heading), drawing.toElement(heading));
  }

  draw() {
    const step = this.step;
    const objects = step.objects.map(object =>
      html("li", {class: object.fate}, html("b", {}, object.letter),
           `${object.type.replace(/^.*\./, "")} of ${formatBytes(object.size)}, ${object.origin}: `,
           html("strong", {}, describeFate(object))));
    const reasons = listReasons(step).map(line => html("li", {}, line));

    this.cursor.setAttribute("d", `M${this.position} 0v1`);
    this.title.replaceChildren(this.describe(),
                               html("span", {class: "failure"}, step.failure ? `: ${step.failure}` : ""));
    this.body.replaceChildren(
      html("div", {class: "pair"}, this.drawMap("before"), step.after ? this.drawMap("after") : ""),
      html("div", {class: "pair words"},
           html("div", {}, reasons.length ? html("h3", {}, "Why, and what happened") : "",
                html("ul", {class: "reasons"}, ...reasons)),
           html("div", {}, objects.length ? html("h3", {}, "Followed objects") : "",
                html("ul", {class: "objects"}, ...objects))));
  }

  // Goes to the step at which the program had allocated most nearly as much as in the other run.
  keepUpWith(other) {
    const steps = this.run.steps;
    const distance = i => Math.abs(steps[i].allocated - other.step.allocated);
    let best = 0;
    for (let i = 1; i < this.last; i++)
      if (distance(i) < distance(best)
          || (distance(i) === distance(best) && steps[i].name === other.step.name))
        best = i;
    this.show(other.position === other.last ? this.last : best);
  }
}
