// Making elements. Names from a run only ever become text nodes, never markup.
"use strict";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes))
    element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function label(x, y, size, text, anchor = "middle") {
  return svg("text", {x, y, "font-size": size, "text-anchor": anchor}, text);
}

function formatBytes(bytes) {
  const unit = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  const number = bytes / 1024 ** unit;
  return `${number.toFixed(unit > 1 && number < 100 ? 1 : 0)} ${["B", "KB", "MB", "GB", "TB"][unit]}`;
}

function capitalise(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

// Something to step through. Subclasses have draw () and describe ().
class Stepper {
  constructor(name) {
    this.slider = html("input", {type: "range", min: 0, value: 0, "aria-label": name});
    this.slider.addEventListener("input", () => this.go(this.position));
    this.onMove = () => {};
  }

  get position() { return this.slider.valueAsNumber; }
  get last() { return Number(this.slider.max); }

  show(position) {
    this.slider.value = position;
    this.draw();
    this.slider.setAttribute("aria-valuetext", this.describe());
  }

  // As show (), for a move that the user made.
  go(position) {
    this.show(position);
    this.onMove();
  }
}
