import { html, useEffect, useState } from "../vendor/preact.js";
import { Card, Chart, Empty, List, Loaded, Tag, Text, day, submitting } from "../parts.js";
import { act, useData } from "../server.js";

const PAGES = ["identity", "goals", "people", "preferences", "prohibitions"];
const KINDS = ["task", "suggestion", "outcome", "calendar", "brief", "diary", "run"];
const CLOSING = { task: ["Done", "done"], suggestion: ["Dismiss", "dismissed"] };
const PAGE = 10;

// A draft keeps the version that it began from, so that the server can refuse to overwrite a later one.
function Editor() {
  const [page, open] = useState(PAGES[0]);
  const [drafts, setDrafts] = useState({});
  const draft = drafts[page];
  const setDraft = (next) => setDrafts((old) => ({ ...old, [page]: next }));
  const isUnsaved = Object.values(drafts).some(Boolean);
  useEffect(() => {
    const warn = (event) => isUnsaved && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isUnsaved]);
  const tabs = PAGES.map((name) => html`<button class="small" aria-pressed=${name === page} onClick=${() => open(name)}>${name}${drafts[name] && " •"}</button>`);
  const save = async () => (await act("Saved.", "PUT", `profile/${page}`, draft)) && setDraft();
  return html`<${Card} title="Profile" actions=${tabs}><${Loaded} result=${useData(`profile/${page}`)}>${(saved) => html`
    <form class="stack" onSubmit=${submitting(save)}>
      <textarea class="code" rows="18" aria-label="Markdown" spellcheck="false" value=${(draft || saved).text}
        onInput=${(event) => setDraft({ text: event.target.value, version: (draft || saved).version })} />
      <div class="row">
        <button class="primary" disabled=${!draft}>Save</button>
        <button type="button" disabled=${!draft} onClick=${() => setDraft()}>Discard</button>
        <span class="soft small">An edit counts at once.</span>
      </div>
    </form>`}<//><//>`;
}

function Signals() {
  const [picked, pick] = useState();
  const names = useData("signals").data || [];
  const name = picked || names[0];
  const points = useData(name && "records", { kind: "signal", name, limit: 200 }).data || [];
  const choice = names.length > 0 && html`<select aria-label="Signal" onChange=${(event) => pick(event.target.value)}>
    ${names.map((each) => html`<option value=${each}>${each}</option>`)}
  </select>`;
  return html`<${Card} title="Signals" actions=${choice}>
    ${points.length
      ? html`<${Chart} height=${170} label=${name} times=${points.map(({ time }) => new Date(time) / 1000)} values=${points.map(({ fields }) => fields.value)} />`
      : html`<${Empty}>Try <code>dormouse record signal recovery --value 62</code>.<//>`}
  <//>`;
}

function Records() {
  const [query, setQuery] = useState({ kind: KINDS[0], offset: 0, limit: PAGE });
  const choice = html`<select aria-label="Kind of record" onChange=${(event) => setQuery({ ...query, kind: event.target.value, offset: 0 })}>
    ${KINDS.map((kind) => html`<option>${kind}</option>`)}
  </select>`;
  const step = (by) => () => setQuery({ ...query, offset: query.offset + by });
  return html`<${Card} title="Records" actions=${choice}><${Loaded} result=${useData("records", query)}>${(found) => html`
    <${List} items=${found.toReversed()} empty="There are none.">${({ id, kind, text, time, fields }) => html`<div class="item acted">
      <div>
        <${Text} of=${text} as="clamp" />
        <div class="row small soft">${day(time)}${Object.entries(fields).map(([name, value]) => html`<${Tag}>${name} ${String(value).slice(0, 30)}<//>`)}</div>
      </div>
      ${["open", "doing"].includes(fields.status) && html`
        <button onClick=${() => act("Changed.", "PATCH", `records/${id}`, { fields: { status: CLOSING[kind][1] } })}>${CLOSING[kind][0]}</button>`}
    </div>`}<//>
    ${(query.offset > 0 || found.length === PAGE) && html`<div class="row pager">
      <button disabled=${!query.offset} onClick=${step(-PAGE)}>Later</button><button disabled=${found.length < PAGE} onClick=${step(PAGE)}>Earlier</button>
    </div>`}`}
  <//><//>`;
}

export function Profile() {
  return html`<div class="columns split"><${Editor} /><div class="stack"><${Signals} /><${Records} /></div></div>`;
}
