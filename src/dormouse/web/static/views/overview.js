import { html, useState } from "../vendor/preact.js";
import { Bars, Card, Chart, Empty, List, Loaded, Text, counted, number } from "../parts.js";
import { useData } from "../server.js";

const SERIES = { events: "Events", memories: "New memories", tokens: "Tokens injected" };
const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);

function Figure({ label, value, remark }) {
  return html`<${Card}><p class="soft">${label}</p><p class="figure">${number(value)}</p><p class="soft small">${remark}</p><//>`;
}

function Activity({ activity }) {
  const [shown, show] = useState("events");
  const buttons = Object.entries(SERIES).map(([name, label]) => html`
    <button class="small" aria-pressed=${name === shown} onClick=${() => show(name)}>${label}</button>`);
  const times = activity.days.map((date) => new Date(`${date}T00:00`) / 1000);
  return html`<${Card} title="The last 30 days" actions=${buttons}>
    <${Chart} asBars times=${times} values=${activity[shown]} label=${SERIES[shown]} />
  <//>`;
}

function Ranked({ title, items, empty }) {
  return html`<${Card} title=${title}><${List} items=${items} empty=${empty}>
    ${({ id, text, times }) => html`<a class="item acted" href="#/memories/${id}">
      <${Text} of=${text} as="clamp" /><span class="soft small">${counted(times, "time")}</span>
    </a>`}
  <//><//>`;
}

export function Overview() {
  return html`<${Loaded} result=${useData("overview", {}, 15000)}>${(found) => html`<div class="stack">
    <div class="columns four">
      <${Figure} label="Memories" value=${sum(found.memories)} remark="from ${counted(found.events, "event")}" />
      <${Figure} label="Sessions" value=${found.sessions} remark=${counted(found.repeated_corrections, "repeated correction")} />
      <${Figure} label="Times it helped" value=${found.helped} remark="and ${number(found.did_not_help)} that it did not" />
      <${Figure} label="Tokens injected" value=${found.tokens_injected} remark="in ${counted(sum(found.recalled), "note")}" />
    </div>
    <div class="columns wide-first">
      <${Activity} activity=${found.activity} />
      <${Card} title="Health"><dl class="facts">
        ${found.health.map(({ name, is_well, detail }) => html`
          <dt><span class="dot ${is_well ? "good" : "bad"}" role="img" aria-label=${is_well ? "well" : "needs a look"} />${name}</dt>
          <dd>${detail}</dd>`)}
      </dl><//>
    </div>
    <div class="columns wide-first">
      <div class="columns">
        <${Ranked} title="What helped" items=${found.most_helpful} empty="Nothing has been seen to help yet." />
        <${Ranked} title="Most recalled" items=${found.most_recalled} empty="Nothing has been recalled yet." />
      </div>
      <${Card} title="Memories by kind">
        ${sum(found.memories) ? html`<${Bars} values=${found.memories} />` : html`<${Empty}>They come after a session.<//>`}
      <//>
    </div>
  </div>`}<//>`;
}
