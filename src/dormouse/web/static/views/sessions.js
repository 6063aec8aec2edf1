import { html, useState } from "../vendor/preact.js";
import { Card, Empty, List, Loaded, MemoryLink, Pager, Tag, Text, clock, counted, day, submitting } from "../parts.js";
import { announce, request, useData } from "../server.js";

const PAGE = 12;
const MOMENTS = 60;
const LIVE_MS = 2000;

function Trial() {
  const [told, setTold] = useState();
  const attempt = (body) => request("POST", "recall", { body }).then(setTold, (error) => announce("said", error.message));
  return html`<${Card} title="Try a prompt">
    <form class="row" onSubmit=${submitting(attempt)}>
      <input class="grow" type="search" name="prompt" aria-label="Prompt" placeholder="What would the agent be told if you typed this?" required />
      <button class="primary">Recall</button>
    </form>
    ${told?.text && html`<h3>It would be told</h3><pre class="told">${told.text}</pre>`}
    ${told && html`<${List} items=${told.memories} empty="Dormouse would say nothing.">${(memory) => html`<${MemoryLink} memory=${memory} />`}<//>`}
  <//>`;
}

function Injection({ text, tokens, memories }) {
  const reasons = Object.entries(Object.groupBy(memories, ({ why }) => why));
  return html`<div>
    <div class="row small soft"><${Tag} hue="injection">injected<//>${text && `about ${counted(tokens, "token")}`}</div>
    <pre class="told">${text || memories.map((memory) => memory.text).join("\n")}</pre>
    ${reasons.map(([why, some]) => html`<details class="small">
      <summary class="soft">Why: ${why} (${counted(some.length, "memory", "memories")})</summary>
      <${List} items=${some}>${({ id, text, outcome }) => html`<a class="item acted" href="#/memories/${id}">
        <${Text} of=${text} as="clamp" />${outcome > 0.5 && html`<${Tag} hue="good">helped<//>`}
      </a>`}<//>
    </details>`)}
  </div>`;
}

function Happening({ kind, origin, text }) {
  if (origin === "user" || origin === "agent") return html`<div><${Tag} hue=${origin}>${origin}<//><${Text} of=${text} /></div>`;
  return html`<div><${Tag} hue=${kind === "error" ? "bad" : ""}>${kind.replace("_", " ")}<//><pre>${text}</pre></div>`;
}

function Timeline({ id }) {
  const [offset, go] = useState(0);
  return html`<${Loaded} result=${useData(`sessions/${id}`, { offset, limit: MOMENTS }, LIVE_MS)}>${(page) => html`
    <${Card} title="Timeline" actions=${html`<span class="soft small text">${page.agent} · ${page.name.slice(0, 40)}</span><${Tag} hue="good">live<//>`}>
      <${Pager} ...${page} size=${MOMENTS} go=${go} back="Later" on="Earlier" />
      ${page.items.map((moment) => html`<div class="moment">
        <time class="soft small">${clock(moment.time)}</time><${moment.type === "event" ? Happening : Injection} ...${moment} />
      </div>`)}
    <//>`}<//>`;
}

export function Sessions({ id }) {
  const [offset, go] = useState(0);
  const result = useData("sessions", { offset, limit: PAGE }, LIVE_MS);
  const shown = id || result.data?.items[0]?.id;
  return html`<div class="stack">
    <${Trial} />
    <div class="columns narrow-first">
      <${Card}><${Loaded} result=${result}>${(page) => html`
        <${List} items=${page.items} empty="No session has been recorded yet.">${(session) => html`
          <a class="item" href="#/sessions/${session.id}" aria-current=${session.id === shown}>
            <${Text} of=${session.opening || "Nothing was said."} as="clamp" />
            <span class="soft small">${day(session.active)} · ${session.agent} · ${counted(session.events, "event")} · ${counted(session.tokens, "token")}</span>
          </a>`}<//>
        <${Pager} ...${page} size=${PAGE} go=${go} />`}
      <//><//>
      ${shown ? html`<${Timeline} key=${shown} id=${shown} />` : html`<${Card}><${Empty}>A session's timeline is shown here as it happens.<//><//>`}
    </div>
  </div>`;
}
