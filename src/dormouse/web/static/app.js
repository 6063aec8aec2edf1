// The frame: the token, the project, the theme, the keys, and which view is shown.
import { html, render, useEffect, useState } from "./vendor/preact.js";
import { Card, Loaded, submitting } from "./parts.js";
import { announce, state, useAnnounced, useData } from "./server.js";
import { Graph } from "./views/graph.js";
import { Memories } from "./views/memories.js";
import { Overview } from "./views/overview.js";
import { Profile } from "./views/profile.js";
import { Review } from "./views/review.js";
import { Sessions } from "./views/sessions.js";

const VIEWS = {
  overview: ["Overview", Overview],
  memories: ["Memories", Memories],
  review: ["Review", Review],
  sessions: ["Sessions", Sessions],
  graph: ["Graph", Graph],
  profile: ["Profile and records", Profile],
};

function keepToken(token) {
  localStorage.setItem("token", (state.token = token.trim()));
}

// The token comes after the `#`, which no browser sends, and is then taken out of the address.
function route() {
  if (location.hash.startsWith("#token=")) {
    keepToken(location.hash.slice("#token=".length));
    history.replaceState(null, "", "#/overview");
  }
  const [, view, id = ""] = location.hash.split("/");
  return { view: Object.hasOwn(VIEWS, view) ? view : "overview", id: id.replace(/\W/g, "") };
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  announce("themed");
}

function switchTheme() {
  setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  localStorage.setItem("theme", document.documentElement.dataset.theme);
}

function onKey(event) {
  // A browser would also empty a search box, and leave its list filtered.
  if (event.key === "Escape") return event.preventDefault(), document.activeElement.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const items = [...document.querySelectorAll("main a.item")];
  const step = { j: 1, k: -1 }[event.key];
  const view = Object.keys(VIEWS)[event.key - 1];
  if (view) location.hash = `#/${view}`;
  else if (step) items[Math.max(0, items.indexOf(document.activeElement) + step)]?.focus();
  else if (event.key === "/") document.querySelector("main input[type=search]")?.focus();
  else if (event.key === "t") switchTheme();
  else return;
  event.preventDefault();
}

function Toast() {
  const [said, setSaid] = useState({});
  useAnnounced("said", (text) => setSaid({ text }));
  useEffect(() => {
    const timer = setTimeout(() => said.text && setSaid({}), 6000);
    return () => clearTimeout(timer);
  }, [said]);
  return html`<div class="toast" role="status">${said.text}</div>`;
}

function Frame({ projects, view, id }) {
  const [, setProject] = useState();
  const choose = (name) => (sessionStorage.setItem("project", (state.project = name)), setProject(name));
  if (!projects.some(({ name }) => name === state.project)) state.project = projects[0]?.name || "";
  const [title, View] = VIEWS[view];
  useEffect(() => void (document.title = `${title} · Dormouse`), [title]);
  return html`<div class="shell">
    <aside class="side">
      <div class="brand"><img src="static/icon.svg" width="26" height="26" alt="" />Dormouse</div>
      <select aria-label="Project" value=${state.project} onChange=${(event) => ((location.hash = `#/${view}`), choose(event.target.value))}>
        ${projects.map(({ name, label }) => html`<option value=${name} title=${name}>${label}</option>`)}
      </select>
      <nav>
        ${Object.entries(VIEWS).map(([name, [label]], at) => html`
          <a href="#/${name}" aria-current=${name === view ? "page" : null}>${label}<kbd aria-hidden="true">${at + 1}</kbd></a>`)}
      </nav>
      <p class="soft small"><kbd>/</kbd> search · <kbd>j</kbd> <kbd>k</kbd> move · <kbd>t</kbd> theme</p>
      <button onClick=${switchTheme}>Light or dark</button>
    </aside>
    <main key=${state.project}><h1>${title}</h1><${View} id=${id} /></main>
    <${Toast} />
  </div>`;
}

function Admitted(place) {
  return html`<${Loaded} result=${useData("projects")}>${(projects) => html`<${Frame} projects=${projects} ...${place} />`}<//>`;
}

function App() {
  const [place, setPlace] = useState(route);
  useAnnounced("refused", () => (keepToken(""), setPlace(route())));
  useEffect(() => addEventListener("hashchange", () => setPlace(route())), []);
  if (state.token) return html`<${Admitted} ...${place} />`;
  return html`<form class="gate" onSubmit=${submitting(({ token }) => (keepToken(token), setPlace(route())))}>
    <${Card} title="Dormouse needs its token">
      <div class="stack">
        <p class="soft">Open the address that <code>dormouse serve</code> printed, or paste a token here.</p>
        <div class="row"><input class="grow" name="token" type="password" aria-label="Token" required /><button class="primary">Open</button></div>
      </div>
    <//>
  </form>`;
}

setTheme(localStorage.getItem("theme") || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
addEventListener("keydown", onKey);
render(html`<${App} />`, document.body);
