// The controls, which move the first run on show. A second run follows it.
"use strict";

const STEP_MILLISECONDS = 900;

const byId = id => document.getElementById(id);
const runs = [...document.querySelectorAll("script.run")].map(script => readRun(script.textContent));
const views = {heap: [], loaders: []};
let subject = "heap";
let timer = null;

function leader() {
  return views[subject][0];
}

function setPlaying(isPlaying) {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = isPlaying ? "Pause" : "Play";
  if (!isPlaying)
    return;
  if (leader().position === leader().last)
    leader().go(0);
  timer = setInterval(() => {
    leader().go(leader().position + 1);
    if (leader().position === leader().last)
      setPlaying(false);
  }, STEP_MILLISECONDS);
}

function choose(chosen) {
  subject = chosen;
  setPlaying(false);
  for (const each of Object.keys(views)) {
    byId(each).hidden = each !== subject;
    byId(`show-${each}`).setAttribute("aria-pressed", each === subject);
  }
  byId("in-step-choice").hidden = runs.length < 2 || subject !== "heap";
}

function layOut() {
  views.heap = runs.map(run => new HeapView(run));
  views.loaders = runs.map(run => new LoaderView(run)).filter(view => view.hops.length);
  for (const [each, list] of Object.entries(views)) {
    byId(each).replaceChildren(...list.map(view => view.element));
    byId(each).classList.toggle("two", list.length > 1);
    for (const view of list) {
      view.isNarrow = list.length > 1;
      view.show(0);
    }
  }
  for (const view of views.heap)
    view.onMove = () => {
      if (byId("in-step").checked)
        views.heap.find(other => other !== view)?.keepUpWith(view);
    };
  views.heap[0].onMove();
  byId("show-loaders").hidden = !views.loaders.length;
  choose(views.loaders.length && views.heap[0].last === 0 ? "loaders" : "heap");
}

// The other page is searched as text: nothing in it runs.
async function openBeside(file) {
  const json = / type="application\/json" class="run">(\{"format":1,[^<]*)</
    .exec(await file.text());
  try {
    runs[1] = readRun(json[1]);
  } catch {
    byId("trouble").textContent = `${file.name} is not a whole page that replay.file has written.`;
    return;
  }
  byId("trouble").textContent = "";
  layOut();
}

// A control that has the focus keeps the keys that mean something to it.
function pressKey(event) {
  const {position, last} = leader();
  const goal = {ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: last}[event.key];
  if (event.altKey || event.ctrlKey || event.metaKey)
    return;
  if (event.key === " " && event.target.matches("body, [type=range]"))
    setPlaying(timer === null);
  else if (goal !== undefined && !event.target.matches("select, [type=range]"))
    leader().go(goal);
  else
    return;
  event.preventDefault();
}

byId("show-heap").addEventListener("click", () => choose("heap"));
byId("show-loaders").addEventListener("click", () => choose("loaders"));
byId("previous").addEventListener("click", () => leader().go(leader().position - 1));
byId("next").addEventListener("click", () => leader().go(leader().position + 1));
byId("play").addEventListener("click", () => setPlaying(timer === null));
byId("in-step").addEventListener("change", () => leader().onMove());
byId("open").addEventListener("change", ({target}) => target.files.length && openBeside(target.files[0]));
document.addEventListener("keydown", pressKey);
layOut();
