// Draws the map on a canvas, which stays quick with tens of thousands of notes.

/** @typedef {{ id: string, title: string, x: number, y: number, topic: number, neighbours: number[] }} Point */

const MARGIN = 56;
const MOST_ZOOM = 80;
/** With no more notes than this in sight, they get their titles. */
const TITLED = 60;

/**
 * @param {Point[]} points
 * @param {(point: Point) => number} cost
 */
function cheapest(points, cost) {
  let [best, least] = [/** @type {Point | undefined} */ (undefined), Infinity];
  for (const point of points) if (cost(point) < least) [best, least] = [point, cost(point)];
  return best;
}

/** @param {number[]} values */
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

const MIXED = "Mixed";

export class Chart {
  /** @type {Point | undefined} */
  chosen;
  /** @type {number | undefined} The topic whose notes stand out. */
  marked;
  viewport = { zoom: 1, centre: { x: 0.5, y: 0.5 } };
  #frame = 0;
  /** @type {{ x: number, y: number, half: number, point?: Point }[]} The middle of each text that is drawn. */
  #texts = [];

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Point[]} points
   * @param {string[]} labels
   */
  constructor(canvas, points, labels) {
    this.canvas = canvas;
    this.points = points;
    // Hues go by name, so that a topic keeps its own when another outgrows it.
    const byName = [...labels].sort();
    this.topics = labels.map((label, topic) => {
      const own = points.filter((point) => point.topic === topic);
      return { label, rank: byName.indexOf(label), x: median(own.map(({ x }) => x)), y: median(own.map(({ y }) => y)) };
    });
    new ResizeObserver(() => this.#redraw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.#redraw();
  }

  /** @param {number} topic Steps of the golden angle keep any number of hues apart. */
  colour(topic, light = 0.7) {
    const { label, rank } = this.topics[topic];
    return `oklch(${light} ${label === MIXED ? 0 : 0.14} ${(70 + rank * 137.5) % 360})`;
  }

  /** Pixels for the map's whole width and height. It stretches a little to fill the canvas. */
  get #scale() {
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((side) => Math.max(1, side - 2 * MARGIN));
    return [Math.min(width, 1.6 * height) * this.viewport.zoom, Math.min(height, 1.6 * width) * this.viewport.zoom];
  }

  /** @returns {(place: { x: number, y: number }) => [number, number]} */
  #projection() {
    const [[across, down], { clientWidth, clientHeight }] = [this.#scale, this.canvas];
    return ({ x, y }) => [clientWidth / 2 + (x - this.viewport.centre.x) * across, clientHeight / 2 + (y - this.viewport.centre.y) * down];
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  pointAt(x, y) {
    const project = this.#projection();
    const title = this.#texts.find((text) => text.point && Math.abs(text.x - x) < text.half && Math.abs(text.y - y) < 8);
    return title?.point ?? cheapest(this.points, (point) => {
      const distance = Math.hypot(project(point)[0] - x, project(point)[1] - y);
      return distance < 14 ? distance : Infinity;
    });
  }

  /**
   * The next note in a direction, brought into sight.
   * @param {number} x
   * @param {number} y
   */
  step(x, y) {
    const from = this.chosen ?? this.viewport.centre;
    const next = cheapest(this.points, (point) => {
      const [ahead, aside] = [(point.x - from.x) * x + (point.y - from.y) * y, (point.x - from.x) * y + (point.y - from.y) * x];
      return ahead > 0 ? ahead + 2 * Math.abs(aside) : Infinity;
    });
    if (next && this.viewport.zoom > 1) this.viewport.centre = { x: next.x, y: next.y };
    return next ?? this.chosen;
  }

  /** @param {Point | undefined} point */
  choose(point) {
    this.chosen = point;
    this.#redraw();
  }

  /**
   * @param {number} x In pixels.
   * @param {number} y
   */
  move(x, y) {
    const [across, down] = this.#scale;
    const inside = (/** @type {number} */ value) => Math.min(1, Math.max(0, value));
    this.viewport.centre = { x: inside(this.viewport.centre.x - x / across), y: inside(this.viewport.centre.y - y / down) };
    this.#redraw();
  }

  /** @param {number} factor The place at `x` and `y` stays where it is. */
  zoomBy(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const zoom = Math.min(MOST_ZOOM, Math.max(1, this.viewport.zoom * factor));
    const growth = zoom / this.viewport.zoom - 1;
    this.viewport.zoom = zoom;
    this.move((this.canvas.clientWidth / 2 - x) * growth, (this.canvas.clientHeight / 2 - y) * growth);
    if (zoom === 1) this.viewport.centre = { x: 0.5, y: 0.5 };
  }

  /** @param {number} topic Most of its notes then fill the canvas. */
  zoomTo(topic) {
    const { x, y } = this.topics[topic];
    const distances = this.points.filter((point) => point.topic === topic).map((point) => Math.hypot(point.x - x, point.y - y));
    this.viewport.zoom = Math.min(MOST_ZOOM / 4, Math.max(1.5, 0.2 / median(distances)));
    this.viewport.centre = { x, y };
    this.choose(undefined);
  }

  #redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { canvas, points, chosen } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [style, project] = [getComputedStyle(canvas), this.#projection()];
    const [paper, ink, soft] = ["--paper", "--ink", "--soft"].map((name) => style.getPropertyValue(name));
    const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
    const near = chosen ? [chosen, ...chosen.neighbours.map((at) => points[at])] : [];
    const isInSight = (/** @type {number[]} */ [x, y]) => x > 0 && y > 0 && x < width && y < height;
    const inSight = points.filter((point) => isInSight(project(point)));
    const isMarked = (/** @type {Point} */ point) => point.topic === (this.marked ?? point.topic);
    const radius = Math.max(1.3, Math.min(6, 110 / Math.sqrt(inSight.length + 1)));

    pen.strokeStyle = soft;
    for (const other of near.slice(1)) pen.stroke(new Path2D(`M${project(near[0])}L${project(other)}`));
    for (const point of [...inSight, ...near]) {
      const isNear = near.includes(point);
      pen.globalAlpha = isNear ? 1 : !isMarked(point) ? 0.12 : chosen ? 0.35 : 0.85;
      pen.fillStyle = this.colour(point.topic);
      pen.beginPath();
      pen.arc(...project(point), isNear ? radius + 2 : radius, 0, 2 * Math.PI);
      pen.fill();
    }

    this.#texts = [];
    Object.assign(pen, { globalAlpha: 1, textAlign: "center", lineJoin: "round", lineWidth: 4, strokeStyle: paper });
    /** @type {(text: string, place: { x: number, y: number } | Point, font: string, fill: string) => void} */
    const write = (text, place, font, fill) => {
      pen.font = `${font} ${style.fontFamily}`;
      const short = text.length > 42 ? `${text.slice(0, 40)}…` : text;
      const half = pen.measureText(short).width / 2 + 4;
      const [x, y] = [Math.min(width - half, Math.max(half, project(place)[0])), project(place)[1] - radius - 6];
      if (!isInSight(project(place)) || this.#texts.some((other) => Math.abs(other.x - x) < half + other.half && Math.abs(other.y - y + 4) < 16)) return;
      this.#texts.push({ x, y: y - 4, half, point: "id" in place ? place : undefined });
      pen.fillStyle = fill;
      pen.strokeText(short, x, y);
      pen.fillText(short, x, y);
    };
    for (const point of near) write(point.title, point, point === chosen ? "650 13px" : "12px", ink);
    this.topics.forEach((topic, at) => topic.label !== MIXED && write(topic.label, topic, "650 13px", this.colour(at, isDark ? 0.82 : 0.46)));
    const titled = inSight.filter((point) => isMarked(point) && !near.includes(point));
    if (titled.length <= TITLED) for (const point of titled) write(point.title, point, "12px", soft);
  }
}
