import { html, useEffect, useRef, useState } from "../vendor/preact.js";
import { Card, List, MemoryLink, Tag, Text, colour, submitting, useTheme } from "../parts.js";
import { announce, request } from "../server.js";

const HUES = { people: "blue", technology: "teal", work: "violet", knowledge: "accent" };
const LINKS = 24;

const hue = (entity) => HUES[entity.category] || (entity.type === "File" ? "good" : "soft");
const label = ({ name, type }) => (type === "File" ? name.split("/").pop() : name.length > 30 ? `${name.slice(0, 28)}…` : name);
const keyOf = (link) => `${link.source} ${link.type} ${link.target}`;

function style() {
  const text = { "font-size": 13, color: colour("ink"), "text-outline-color": colour("card"), "text-outline-width": 2, label: "data(label)" };
  const line = { width: 1.2, "line-color": colour("soft"), "target-arrow-color": colour("soft"), "line-opacity": 0.45 };
  return [
    { selector: "node", style: { ...text, width: 16, height: 16, "text-valign": "bottom", "text-margin-y": 4, "background-color": (node) => colour(node.data("hue")) } },
    { selector: "node.chosen", style: { width: 26, height: 26, "font-weight": "bold", "border-width": 3, "border-color": colour("ink") } },
    { selector: "edge", style: { ...line, "curve-style": "bezier", "target-arrow-shape": "triangle", "arrow-scale": 0.8 } },
    { selector: "edge.near", style: { ...text, "font-size": 11, color: colour("soft"), "text-rotation": "autorotate" } },
    { selector: "edge[?ended]", style: { "line-style": "dashed" } },
  ];
}

// New nodes start around the one that was expanded, so that those already placed stay about where they are.
function draw(canvas, { entities, links }, chosen) {
  const [old, centre] = [canvas.nodes().length, canvas.$id(chosen).position() || { x: 0, y: 0 }];
  const fresh = Object.values(entities).filter(({ id }) => canvas.$id(id).empty());
  canvas.add(fresh.map((entity, at) => ({
    data: { id: entity.id, label: label(entity), hue: hue(entity) },
    position: { x: centre.x + 90 * Math.cos(at), y: centre.y + 90 * Math.sin(at) },
  })));
  const edges = Object.entries(links).filter(([id]) => canvas.$id(id).empty());
  canvas.add(edges.map(([id, { source, target, type, until }]) => ({ data: { id, source, target, label: type.replace("_", " "), ended: !!until } })));
  canvas.elements().removeClass("chosen near");
  canvas.$id(chosen).addClass("chosen").connectedEdges().addClass("near");
  const spacing = { idealEdgeLength: 70, nodeRepulsion: 20000, initialTemp: 100, coolingFactor: 0.98, nodeDimensionsIncludeLabels: true, componentSpacing: 40 };
  if (fresh.length) canvas.layout({ name: "cose", animate: false, numIter: 250, randomize: !old, padding: 30, ...spacing }).run();
}

function Canvas({ graph, chosen, expand }) {
  const [box, latest] = [useRef(), useRef()];
  const [canvas, setCanvas] = useState();
  latest.current = expand;
  useEffect(() => {
    const made = import("../vendor/cytoscape.js").then(({ default: cytoscape }) => {
      const drawn = box.current && cytoscape({ container: box.current, style: style(), maxZoom: 1.4, minZoom: 0.2 });
      drawn?.on("tap", "node", (event) => latest.current(event.target.id()));
      return setCanvas(drawn), drawn;
    });
    return () => made.then((drawn) => drawn?.destroy());
  }, []);
  useEffect(() => canvas && draw(canvas, graph, chosen), [canvas, graph, chosen]);
  useEffect(() => void canvas?.style(style()), [useTheme()]);
  return html`<div class="canvas" ref=${box} role="img" aria-busy=${!canvas} aria-label="A graph of ${Object.keys(graph.entities).length} entities" />`;
}

function Neighbours({ graph, chosen, expand }) {
  const entity = graph.entities[chosen];
  const own = Object.values(graph.links).filter(({ source, target }) => chosen === source || chosen === target);
  return html`<section class="card" aria-label="Entity">
    <div class="row small soft"><${Tag}>${entity.type}<//><span class="text">${entity.path !== entity.name && entity.path}</span></div>
    <${Text} of=${entity.name} as="large" />
    <${List} items=${own} empty="It has no links.">${(link) => {
      const other = graph.entities[link.source === chosen ? link.target : link.source];
      return html`<a class="item" href="#/graph" onClick=${() => expand(other.id)}>
        <p class="text clamp"><span class="soft">${link.source === chosen ? "→" : "←"} ${link.type.replace("_", " ")}${link.until && " (ended)"}</span> ${other.name}</p>
        ${![other.name, entity.name, ""].includes(link.sentence) && html`<${Text} of=${link.sentence} as="soft small clamp" />`}
      </a>`;
    }}<//>
    ${graph.memories.length > 0 && html`<h3>Memories</h3><${List} items=${graph.memories}>${(memory) => html`<${MemoryLink} memory=${memory} />`}<//>`}
  </section>`;
}

export function Graph() {
  const [{ graph, chosen, round }, setShown] = useState({ round: 0 });
  const load = async (query, isAnew) => {
    try {
      const found = await request("GET", "graph", { query: { ...query, limit: LINKS } });
      setShown((old) => {
        const kept = isAnew ? {} : old.graph;
        const entities = { ...kept.entities, ...Object.fromEntries(found.entities.map((entity) => [entity.id, entity])) };
        const links = { ...kept.links, ...Object.fromEntries(found.links.map((link) => [keyOf(link), link])) };
        return { graph: { entities, links, memories: found.memories }, chosen: found.centres[0], round: old.round + isAnew };
      });
    } catch (error) {
      announce("said", error.message);
    }
  };
  useEffect(() => void (import("../vendor/cytoscape.js"), load({}, true)), []);
  const parts = { graph, chosen, expand: (id) => load({ id }, false) };
  return html`<div class="stack">
    <form class="row" onSubmit=${submitting((query) => load(query, true))}>
      <input class="grow" type="search" name="name" aria-label="Name" placeholder="A person, tool, file or symbol. Click a node to expand it." />
      <button class="primary">Show</button>
    </form>
    ${graph?.entities[chosen]
      ? html`<div class="columns wide-first" style="align-items: start"><${Card}><${Canvas} key=${round} ...${parts} /><//><${Neighbours} ...${parts} /></div>`
      : html`<${Card}><p class="empty" aria-busy=${!graph}>${graph ? "The graph fills as Dormouse sleeps, indexes code and reads documents." : "Loading…"}</p><//>`}
  </div>`;
}
