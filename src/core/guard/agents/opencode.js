
// Written by `rstackctl hook install`. It runs the hook before and after each tool call.
// OpenCode skips a plugin that fails to load, so nothing here can fail before a call is made.

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Rstackctl = async ({ directory }) => {
  /** The calls that have begun and not ended, by session. @type {Map<string, Map<string, object>>} */
  const underWay = new Map();
  /** Each session's latest hook. They take turns, so that no call runs while an earlier one is judged. */
  const latest = new Map();
  /** When each session's latest prompt came. */
  const prompts = new Map();
  return {
    "chat.message": async ({ sessionID }) => {
      prompts.set(sessionID, String(Date.now()));
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const calls = underWay.get(sessionID) ?? new Map();
      const call = { cwd: directory, session_id: sessionID, tool_use_id: callID, tool_name: tool, tool_input: args };
      call.turn_id = prompts.get(sessionID);
      underWay.set(sessionID, calls.set(callID, call));
      const turn = Promise.allSettled([latest.get(sessionID)]).then(() => runHook({ ...call, calls_in_turn: calls.size }));
      latest.set(sessionID, turn);
      const answer = await turn;
      if (answer.trim()) {
        calls.delete(callID);
        throw new Error(JSON.parse(answer).hookSpecificOutput.permissionDecisionReason);
      }
    },
    "tool.execute.after": async ({ sessionID, callID }, result) => {
      const call = underWay.get(sessionID)?.get(callID);
      if (!call) return;
      underWay.get(sessionID).delete(callID);
      // The call has run, so a failure here must not hide its result.
      const answer = await runHook({ ...call, hook_event_name: "PostToolUse" }).catch(() => "");
      if (answer.trim() && result) result.output += `\n${JSON.parse(answer).systemMessage}`;
    },
    // A call that fails has no `after`, but a new request to the model follows every turn.
    "chat.params": async ({ sessionID }) => {
      underWay.delete(sessionID);
    },
  };
};

/**
 * What the hook prints. Any failure rejects, which stops the call.
 * @param {object} call
 * @returns {Promise<string>}
 */
async function runHook(call) {
  const { execFile } = await import("node:child_process");
  return new Promise((resolve, reject) => {
    const hook = execFile("/bin/sh", ["-c", settings.hooks.before[0].bash], (error, stdout, stderr) =>
      error ? reject(new Error(stderr || error.message)) : resolve(stdout),
    );
    hook.stdin.on("error", () => {});
    hook.stdin.end(JSON.stringify(call));
  });
}
