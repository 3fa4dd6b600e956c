// Edits, sent in the order in which they were made, and this tab's own list of them to undo.

import { $, stored } from "../shared/dom.js";
import { complain, notify } from "../shared/messages.js";
import { adopt, ask, refresh, server } from "../shared/server.js";

const REMEMBERED = 200;
const FORGOTTEN = 404;

let queue = Promise.resolve();
let done = [];
/** How many edits have begun, and how many have not ended. Lists fetched across one are stale. */
export const edits = { begun: 0, pending: 0 };

export const editsFinished = () => queue;
export const hasEdited = () => done.length > 0;
const memory = () => stored("sessionStorage", `edits of ${server.state.served.id}`);

function inTurn(work) {
  edits.begun++;
  edits.pending++;
  const result = queue.then(async () => {
    try {
      const { state } = await work().finally(() => edits.pending--);
      adopt(state);
    } catch (error) {
      refresh();
      throw error;
    }
  });
  queue = result.catch(() => {});
  return result;
}

/** Should the user undo the edit, `undone` may put the view back, and says whether it has. */
export function edit(path, body, undone) {
  return inTurn(async () => {
    const reply = await ask(path, body);
    if (reply.edit) remember({ ...reply.edit, undone });
    return reply;
  });
}

export function remember(made) {
  keep([...done, made].slice(-REMEMBERED));
}

/** `redraw` is called if the edit's own `undone` has not put the view back. */
export function undo(redraw) {
  let last;
  const undoing = inTurn(async () => {
    if (!(last = done.at(-1))) return { state: server.state };
    try {
      const reply = await ask("undo", { id: last.id });
      keep(done.filter((each) => each !== last));
      return reply;
    } catch (error) {
      if (error.status === FORGOTTEN) keep([]);
      else if (error.status && error.status < 500) keep(done.filter((each) => each !== last));
      throw error;
    }
  });
  undoing.then(() => {
    notify(last ? `Undone: ${last.description}.` : "There is nothing to undo.");
    if (last && !last.undone?.()) redraw();
  }, complain);
  if (done.length) notify("Undoing…");
}

export function recallEdits() {
  keep(memory().get() ?? []);
}

function keep(list) {
  done = list;
  memory().set(done);
  const what = done.at(-1)?.description;
  $("undo").disabled = !what;
  $("undo").ariaLabel = $("undo").title = what ? `Undo: ${what}` : "Undo";
  $("undo-what").textContent = what ?? "";
}
