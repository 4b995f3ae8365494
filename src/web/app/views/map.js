import { call } from "../api.js";
import { heading } from "../controls.js";
import { element, state } from "../dom.js";
import { Stretch, kept, results } from "../results.js";
import { NO_NOTE, go } from "../route.js";
import { noteLink } from "../rows.js";
import { remarks } from "../wording.js";
import { Chart } from "./chart.js";

const HINT = "Drag to move, scroll or press + and − to zoom. Arrow keys go from note to note, and Return opens one.";
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {Chart} chart
 * @param {HTMLElement} caption
 */
function listen(chart, caption) {
  const { canvas } = chart;
  /** @param {import("./chart.js").Point | undefined} point */
  const choose = (point) => {
    if (point === chart.chosen) return;
    chart.choose(point);
    const near = point?.neighbours.slice(0, 3).map((at) => chart.points[at].title).join(" · ");
    caption.textContent = point ? `${point.title}, near ${near}` : HINT;
    canvas.style.cursor = point ? "pointer" : "";
  };
  const open = () => chart.chosen && go({ ...NO_NOTE, note: chart.chosen.id });
  let dragged = 0;
  canvas.addEventListener("pointerdown", (event) => {
    dragged = 0;
    canvas.setPointerCapture(event.pointerId);
    choose(chart.pointAt(event.offsetX, event.offsetY));
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!event.buttons) return choose(chart.pointAt(event.offsetX, event.offsetY));
    dragged += Math.hypot(event.movementX, event.movementY);
    chart.move(event.movementX, event.movementY);
  });
  canvas.addEventListener("click", () => dragged < 5 && open());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    // A pinch on a trackpad comes as a wheel with the control key.
    chart.zoomBy(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY);
  }, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    if (event.metaKey || event.ctrlKey) return;
    if (event.key in ARROWS) choose(chart.step(...ARROWS[event.key]));
    else if ("+=-".includes(event.key)) chart.zoomBy(event.key === "-" ? 1 / 1.5 : 1.5);
    else if (event.key === "Enter") open();
    else return;
    event.preventDefault();
  });
}

/** @param {string} colour */
function swatch(colour) {
  const made = element("span", { class: "swatch" });
  made.style.background = colour;
  return made;
}

/**
 * The most typical first.
 * @param {import("../types.js").Topic} topic
 * @param {import("./chart.js").Point[]} points
 */
function notesOf({ label, count, noteIds }, points) {
  const titles = new Map(points.map(({ id, title }) => [id, title]));
  const stretch = new Stretch(label, 100);
  const links = noteIds.slice(0, stretch.length).map((id) => element("li", {}, noteLink({ id }, titles.get(id) || "Untitled")));
  return element("section", { class: "members", "aria-label": `Notes of ${label}` }, element("ul", {}, ...links), stretch.footer(count));
}

/** @type {import("../dom.js").View} */
export default {
  title: "Map",
  icon: "M3 6l6-2 6 2 6-2v14l-6 2-6-2-6 2zm6-2v14m6-12v14",
  top: () => heading("Map", "Notes that mean alike lie together."),

  async results({ folder }) {
    const found = await call("list-topics", { folder, map: true, limit: kept.get("topic") ? 1_000_000 : 1 });
    if (!found.points?.length) return [...remarks(found), state("No map yet", found.reason)];
    const labels = found.topics.map((topic) => topic.label);
    const canvas = element("canvas", { tabindex: "0", role: "application", "aria-label": `A map of the topics: ${labels.join("; ")}` });
    const [chart, caption] = [new Chart(canvas, found.points, labels), element("p", { class: "caption", role: "status" }, HINT)];
    listen(chart, caption);
    // It is shared and not copied, since the last chart may have been too late to be shown.
    chart.viewport = kept.get("chart")?.viewport ?? chart.viewport;
    kept.set("chart", chart);
    const chosen = labels.indexOf(kept.get("topic"));
    chart.marked = chosen < 0 ? undefined : chosen;
    /** @param {number} topic Chosen again, it is let go. */
    const choose = (topic) => {
      kept.set("topic", topic === chosen ? undefined : labels[topic]);
      if (topic === chosen) chart.zoomBy(0);
      else chart.zoomTo(topic);
      results.redraw();
    };
    const topics = found.topics.map(({ label, count }, topic) => {
      const attributes = { "aria-pressed": String(topic === chosen), click: () => choose(topic) };
      return element("button", attributes, swatch(chart.colour(topic)), label, element("small", {}, String(count)));
    });
    const buttons = [
      element("button", { "aria-label": "Zoom in", click: () => chart.zoomBy(1.5) }, "+"),
      element("button", { "aria-label": "Zoom out", click: () => chart.zoomBy(1 / 1.5) }, "−"),
    ];
    return [
      ...remarks(found),
      element("div", { class: "chart" }, canvas, element("div", { class: "bar" }, ...buttons)),
      caption,
      element("div", { class: "bar topics", role: "group", "aria-label": "Topics" }, ...topics),
      chosen >= 0 && notesOf(found.topics[chosen], found.points),
    ];
  },
};
