// Connects OpenCode to Dormouse. `dormouse init` writes this file anew, and `dormouse uninstall` removes it.
import { spawn } from "node:child_process";

const COMMAND = __COMMAND__;
// No shell runs it, so it is split and unquoted here.
const [PROGRAM, ...ARGUMENTS] = COMMAND.match(/(?:'[^']*'|"[^"]*"|\S)+/g).map((word) =>
  word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"),
);
const DEADLINE_MS = 5000;

// The hook's reply, or an empty one whatever goes wrong.
function run(event, payload) {
  return new Promise((resolve) => {
    const child = spawn(PROGRAM, ARGUMENTS, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    const chunks = [];
    const finish = () => {
      clearTimeout(timer);
      resolve(Buffer.concat(chunks).toString() || "{}");
    };
    const timer = setTimeout(() => (child.kill("SIGKILL"), finish()), DEADLINE_MS);
    child.on("error", finish).on("close", finish);
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", () => {}).end(JSON.stringify({ hook_event_name: event, ...payload }));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

// An exception in a handler would end the user's run.
const harmless = (handler) => (input, output) => handler(input, output).catch(() => {});

export const Dormouse = async ({ directory, client }) => {
  const sessions = new Map();
  const pending = new Set();
  const stateOf = (id) => sessions.get(id) ?? sessions.set(id, { failed: new Set() }).get(id);

  const toast = harmless(async (message) => client.tui.showToast({ body: { message, variant: "info" } }));

  const send = async (event, input, output) => {
    const { parent, permission, agent, turn, command, compacted } = stateOf(input.sessionID);
    const reply = await run(event, { input, output, directory, parent, permission, agent, turn, command, compacted });
    if (reply.line) toast(reply.line);
    return reply;
  };

  const describe = (id, info) => Object.assign(stateOf(id), { parent: info?.parentID ?? "", permission: info?.permission });

  // The system prompt is not stored, so each process asks once for the briefing, and again after a compaction.
  const briefing = (sessionID) =>
    (stateOf(sessionID).briefing ??= send("experimental.chat.system.transform", { sessionID }));

  return {
    event: harmless(async ({ event: { type, properties } }) => {
      if (type === "session.created") {
        describe(properties.info.id, properties.info);
      } else if (type === "session.compacted") {
        Object.assign(stateOf(properties.sessionID), { compacted: true, briefing: undefined });
      } else if (type === "message.updated" && properties.info.summary === true) {
        stateOf(properties.info.sessionID).summary = properties.info.id;
      } else if (type === "message.part.updated" && properties.part.state?.status === "error") {
        const { sessionID, callID, tool, state } = properties.part;
        if (stateOf(sessionID).failed.has(callID)) return;
        stateOf(sessionID).failed.add(callID);
        const sent = send("tool.failed", { sessionID, callID, tool, args: state.input }, { error: state.error });
        pending.add(sent);
        await sent;
        pending.delete(sent);
      }
    }),

    // The message that follows holds the command's template, and nothing says so.
    "command.execute.before": harmless(async ({ sessionID, command, arguments: words }) => {
      stateOf(sessionID).coming = `/${command} ${words ?? ""}`;
    }),

    "chat.message": harmless(async (input, output) => {
      const { sessionID, id: messageID, agent } = output.message;
      const state = stateOf(sessionID);
      Object.assign(state, { turn: messageID, agent, command: state.coming, coming: undefined });
      // A session that was resumed has fired no event.
      if (state.parent === undefined) {
        describe(sessionID, (await client.session.get({ path: { id: sessionID } }).catch(() => {}))?.data);
      }
      await briefing(sessionID);
      const { context } = await send("chat.message", input, output);
      const last = output.parts.at(-1);
      if (context && last) {
        output.parts.push({ id: `${last.id}d`, sessionID, messageID, type: "text", synthetic: true, text: context });
      }
    }),

    "experimental.chat.system.transform": harmless(async ({ sessionID }, output) => {
      const { context } = sessionID ? await briefing(sessionID) : {};
      // Some providers take only one system message.
      if (context) output.system.push([output.system.pop(), context].filter(Boolean).join("\n\n"));
    }),

    "tool.execute.before": async (input, output) => {
      const { denial } = await send("tool.execute.before", input, output);
      if (denial) throw new Error(denial);
    },

    "tool.execute.after": harmless(async (input, output) => {
      const result = { output: output.output, content: output.content, metadata: { exit: output.metadata?.exit } };
      const { context } = await send("tool.execute.after", input, result);
      if (context && Array.isArray(output.content)) output.content.push({ type: "text", text: context });
      else if (context) output.output += `\n\n${context}`;
    }),

    "experimental.text.complete": harmless(async (input, output) => {
      if (input.messageID !== stateOf(input.sessionID).summary) await send("experimental.text.complete", input, output);
    }),

    dispose: harmless(async () => {
      await Promise.all(pending);
      const spoken = [...sessions].filter(([, state]) => state.turn && !state.parent);
      await Promise.all(spoken.map(([sessionID]) => send("dispose", { sessionID })));
    }),
  };
};
