// A loader trace, hop by hop: the loaders of one request as a hierarchy, and an arrow for each hop.
"use strict";

const BOX_WIDTH = 200;
const BOX_HEIGHT = 44;
const COLUMN = 290;
const ROW = 105;

function describeHop(hop) {
  const outcome = hop.failure ? `fails with ${hop.failure}`
    : hop.found === undefined ? "answers later" : hop.found ? "finds it" : "does not find it";
  if (hop.isSkipped)
    return `${hop.loader} is not asked.`;
  if (hop.action === "ask")
    return hop.from ? `${hop.from} asks ${hop.loader}.` : `${hop.loader} is asked.`;
  if (hop.action === "has")
    return `${hop.loader} looks among the classes that it has loaded, and ${outcome}.`;
  return `${hop.loader} searches by itself, and ${outcome}${hop.source ? ` in ${hop.source}` : ""}.`;
}

function describeOutcome(request) {
  if (request.earlier_scan)
    return `DriverManager scans only once, and did so earlier, through ${request.earlier_scan}.`;
  if (request.failure)
    return `It fails: ${request.failure}.`;
  if (request.found === false)
    return "It is not found.";
  const verb = request.event === "class" ? "defined" : "found";
  return request.defining_loader ? `It is ${verb} by ${request.defining_loader}.`
    : request.found ? "It is found." : "The answer is read later.";
}

// A request that breaks delegation does so in its own step, from the caller's loader to another.
function addFirstHop(request) {
  const first = {action: "ask", loader: request.loader, broken: request.broken,
                 isSkipped: Boolean(request.earlier_scan),
                 from: request.broken ? request.caller_loader : undefined};
  const hops = request.hops[0]?.action === "ask" && !request.hops[0].from
    ? [{...first, ...request.hops[0], broken: request.broken ?? request.hops[0].broken},
       ...request.hops.slice(1)]
    : request.broken || !request.hops.length ? [first, ...request.hops] : request.hops;
  return {...request, hops};
}

class LoaderView extends Stepper {
  constructor(run) {
    super(`The hop of ${run.name}`);
    this.parents = new Map();
    this.requests = run.loaderTrace.filter(entry => entry.hops).map(addFirstHop);
    this.hops = this.requests.flatMap((request, index) =>
      request.hops.map((hop, number) => ({request, index, number})));
    for (const hop of this.requests.flatMap(request => request.hops))
      this.parents.set(hop.loader, hop.parent ?? this.parents.get(hop.loader));

    this.slider.max = this.hops.length - 1;
    this.choice = html("select", {"aria-label": "The request"}, ...this.requests.map(request =>
      html("option", {}, `${request.event} ${request.name}, from ${request.loader}`
                         + (request.hops.some(hop => hop.broken) ? " (breaks delegation)" : ""))));
    this.choice.addEventListener("change", () =>
      this.go(this.hops.findIndex(hop => hop.index === this.choice.selectedIndex)));
    this.title = html("h2", {"aria-live": "polite"});
    this.body = html("div", {class: "pair"});
    this.element = html("section", {},
      html("h1", {}, `${run.isTraceCut ? "The first " : ""}${this.requests.length} requests `,
           html("span", {class: "quiet"}, `(${run.name})`)),
      this.choice, this.slider, this.title, this.body);
  }

  describe() {
    const {request, number} = this.hops[this.position];
    return `${capitalise(request.event)} ${request.name}: hop ${number + 1} of ${request.hops.length}`;
  }

  // Parents stand above their children, and each leaf has a column.
  placeLoaders(request) {
    const names = new Set();
    const first = [request.caller_loader, ...request.hops.map(hop => hop.loader)];
    for (let name of first.filter(each => this.parents.has(each)))
      for (; name !== undefined && !names.has(name); name = this.parents.get(name))
        names.add(name);

    const places = new Map();
    let columns = 0;
    const place = (name, depth) => {
      const children = [...names].filter(each => this.parents.get(each) === name);
      const xs = children.map(child => place(child, depth + 1));
      const x = xs.length ? (xs[0] + xs.at(-1)) / 2 : (columns++ + 0.5) * COLUMN;
      places.set(name, [x, depth * ROW + BOX_HEIGHT]);
      return x;
    };
    for (const name of names)
      if (this.parents.get(name) === undefined)
        place(name, 0);
    return places;
  }

  drawArrow(hop, number, [x1, y1], [x2, y2], isCurrent) {
    const colour = hop.broken ? "#b3261e" : "#2f5f98";
    const side = y2 < y1 ? -1 : 1;
    const [from, to] = y1 === y2 ? [[x1, y1 + BOX_HEIGHT / 2], [x2, y2 + BOX_HEIGHT / 2]]
      : [[x1 + side * BOX_WIDTH / 2, y1 + side * 8], [x2 + side * BOX_WIDTH / 2, y2 - side * 8]];
    const bend = y1 === y2 ? [(x1 + x2) / 2, y1 + ROW * 0.8]
      : [(side < 0 ? Math.min : Math.max)(from[0], to[0]) + side * 60, (y1 + y2) / 2];
    const [x, y] = [0, 1].map(axis => (from[axis] + 2 * bend[axis] + to[axis]) / 4);
    const angle = Math.atan2(to[1] - bend[1], to[0] - bend[0]) * 180 / Math.PI;
    return svg("g", {class: "hop"},
      svg("path", {d: `M${from}Q${bend} ${to}`, fill: "none", stroke: colour,
                   "stroke-width": isCurrent ? 4 : 2}),
      svg("path", {d: "M2 0l-15 -7v14z", fill: colour, transform: `translate(${to}) rotate(${angle})`}),
      svg("circle", {cx: x, cy: y, r: 12, fill: "white", stroke: colour}),
      label(x, y + 5, 14, String(number + 1)));
  }

  drawHierarchy(request, current) {
    const places = this.placeLoaders(request);
    const hops = request.hops.slice(0, current + 1);
    const [lines, boxes] = [[], []];
    for (const [name, [x, y]] of places) {
      const search = hops.findLast(hop => hop.loader === name && hop.action !== "ask");
      const parent = places.get(this.parents.get(name));
      const letters = [...name];
      if (parent)
        lines.push(svg("path", {d: `M${x} ${y}L${parent}`, stroke: "#b8c2cc", "stroke-width": 3}));
      boxes.push(
        svg("rect", {x: x - BOX_WIDTH / 2, y: y - BOX_HEIGHT / 2, width: BOX_WIDTH, rx: 8,
                     height: BOX_HEIGHT, fill: search?.found ? "#c5e6c0" : "#f4f6f8",
                     stroke: hops.some(hop => hop.loader === name && hop.broken) ? "#b3261e" : "#44546a",
                     "stroke-width": hops.at(-1).loader === name ? 4 : 1}),
        label(x, y + 6, 16, (letters.length > 17 ? `${letters.slice(0, 16).join("")}…` : name)
                            + (search?.found === undefined ? "" : search.found ? " ✓" : " ✗")));
    }
    const arrows = hops.flatMap((hop, number) =>
      hop.from !== hop.loader && places.has(hop.from)
      && number === hops.findIndex(each => each.from === hop.from && each.loader === hop.loader)
        ? [this.drawArrow(hop, number, places.get(hop.from), places.get(hop.loader),
                          number === current)] : []);
    const [width, height] = [0, 1].map(axis =>
      Math.max(...[...places.values()].map(point => point[axis])));
    const margin = Math.max((2 * COLUMN - width) / 2 - COLUMN / 4, 20);
    return svg("svg", {class: "hierarchy", role: "img", "aria-label": "The loaders",
                       viewBox: `${-margin} 0 ${width + COLUMN / 2 + 2 * margin} ${height + ROW * 0.7}`},
               ...lines, ...boxes, ...arrows);
  }

  draw() {
    const {request, index, number} = this.hops[this.position];
    const isLast = number === request.hops.length - 1;
    const warn = breach => breach ? html("span", {class: "broken"}, ` Delegation is broken: ${breach}.`) : "";
    const hops = request.hops.map((hop, each) =>
      html("li", {class: each === number ? "current" : each > number ? "ahead" : ""},
           describeHop(hop), warn(hop.broken)));

    this.choice.selectedIndex = index;
    this.title.textContent = this.describe();
    this.body.replaceChildren(
      this.drawHierarchy(request, number),
      html("div", {},
           html("p", {}, `${request.caller ?? "The VM"} wants it from ${request.loader}`
                         + `${request.reason ? ` (${request.reason})` : ""}.`),
           html("ol", {}, ...hops),
           html("p", {class: isLast ? "current" : "ahead"}, describeOutcome(request))));
  }
}
