// Reads what replay.c and its neighbours wrote. Sizes come out as bytes.
"use strict";

const KB = 1024;
const LEVELS = 8;
const ROLES = ["free", "in use", "eden", "survivor", "old", "humongous"];
const KINDS = ["young", "full", "cycle", "exit"];
const FATES = ["stayed", "moved", "died", "dropped"];
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

function readCells(text, previous) {
  const cells = [];
  for (const [, letter, count] of text.matchAll(/(\D)(\d*)/g))
    for (let i = Number(count || 1); i > 0; i--)
      cells.push(letter === "." ? previous[cells.length] : LETTERS.indexOf(letter));
  return Uint8Array.from(cells);
}

function readMap(panels, previous, texts) {
  return panels.map(([used, cells, capacity, role, ...rest], index) => ({
    used: used * KB,
    capacity: capacity * KB, // of one box, for regions
    cells: readCells(cells, previous?.[index]?.cells),
    ...role < 0 ? {isGrid: true, cellsPerBox: rest[0], regionsPerBox: rest[1], lineSize: rest[2]}
                : {role, name: texts[rest[0]], note: texts[rest[1]]},
  }));
}

function readNote([kind, name, amount, sentence, figures], texts) {
  let next = 0;
  return {
    when: ["within", "before", "concurrent"][kind],
    name: texts[name],
    amount,
    reason: texts[sentence]?.replace(/\x01/g, () => figures[next++]),
  };
}

function readPlace([panel, offset, space, age], texts) {
  return {panel, offset: offset * KB, space: texts[space], age};
}

// The objects of a step, each with its place before and after. An object keeps its letter for as
// long as it is followed.
function follow(earlier, arrivals, changes, texts) {
  const objects = earlier.filter(object => object.after)
    .map(object => ({...object, before: object.after, fate: "stayed"}))
    .filter(object => !changes.some(([number, fate]) =>
      number === object.number && FATES[fate] === "dropped"));
  for (const [number, type, origin, size, ...place] of arrivals) {
    const letter = [...LETTERS].find(each => !objects.some(object => object.letter === each));
    const before = readPlace(place, texts);
    objects.push({number, letter, type: texts[type], origin: texts[origin], size, before,
                  after: before, fate: "stayed"});
  }
  for (const [number, fate, ...place] of changes) {
    const object = objects.find(each => each.number === number);
    if (object)
      Object.assign(object, {fate: FATES[fate], after: place.length ? readPlace(place, texts) : null});
  }
  return objects.sort((a, b) => a.letter.localeCompare(b.letter));
}

function readRun(json) {
  const data = JSON.parse(json);
  const texts = data.texts;
  let map = null;
  let objects = [];
  const steps = data.steps.map(([number, kind, name, cause, failure, start, duration, allocated,
                                 copied, promoted, threshold, notes, arrivals, changes, before,
                                 after]) => {
    const first = readMap(before, map, texts);
    map = after ? readMap(after, first, texts) : null;
    objects = !after && data.omitted ? [] : follow(objects, arrivals, changes, texts);
    return {
      number, kind: KINDS[kind], name: texts[name], cause: texts[cause], failure: texts[failure],
      seconds: start / 1000, milliseconds: duration / 1000, allocated: allocated * KB,
      copied: copied * KB, promoted: promoted * KB, threshold,
      notes: notes.map(note => readNote(note, texts)), objects, before: first, after: map,
    };
  });
  return {...data, name: texts[data.name], collector: texts[data.collector],
          maximum: data.maximum * KB, steps};
}

function sumUsed(map) {
  return map.reduce((sum, panel) => sum + panel.used, 0);
}
