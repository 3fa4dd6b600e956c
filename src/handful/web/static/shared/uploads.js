// The one queue through which photos are sent. It outlasts a restart of the server.

import { counted, stored } from "./dom.js";
import { complain, notify, Report } from "./messages.js";
import { changed, connected, server } from "./server.js";

const AT_ONCE = 2;
const ATTEMPTS = 3;
const NOT_A_PICTURE = 422;

const unsent = stored("sessionStorage", "unsent");
/** Every photo whose fate is not yet known. */
export const jobs = new Set();
export const tally = { done: 0, total: 0 };
const waiting = [];
const batches = new Set();
let workers = 0;

export const uploadsFinished = () => Promise.all(batches);

/**
 * Send files, each `{ path, file }`, and report the ones that are refused.
 *
 * `plan(paths)` asks the server which of them to send, and to which class. `send(job)` sends one,
 * and may resolve to a remark on why it added nothing. `refused(job, reason)` hears of the others.
 * `done` is the word for what became of a photo.
 */
export function upload(files, steps) {
  const batch = sendAll(files, steps)
    .catch(complain)
    .finally(() => batches.delete(batch));
  batches.add(batch);
  return batch;
}

async function sendAll(files, { plan, send, refused = () => {}, done = "added" }) {
  const byPath = new Map(files.map(({ path, file }) => [path, file]));
  const planned = await plan([...byPath.keys()]);
  const report = new Report();
  const outcome = { added: 0, others: 0 };

  async function settle(job) {
    try {
      const remark = await withRetries(job, send);
      if (!remark) return outcome.added++;
      report.add(job.path, remark);
    } catch (error) {
      if (!job.named_as_photo && error.status === NOT_A_PICTURE) return;
      const reason = error.message.replace(/^cannot read .*?: /, "cannot be read: ");
      if (!job.refusal) refused(job, reason);
      report.add(job.path, reason);
    }
    outcome.others++;
  }

  await Promise.all(
    planned.map(async (each) => {
      await enqueue({ ...each, file: byPath.get(each.path) }, settle);
      report.title = `${counted(outcome.added)} ${done}, ${counted(outcome.others, "file")} not`;
    }),
  );
  if (!outcome.others)
    notify(outcome.added ? `${counted(outcome.added)} ${done}.` : "That holds no photos.");
  return outcome.added;
}

function enqueue(job, settle) {
  jobs.add(job);
  tally.total++;
  return new Promise((resolve) => {
    waiting.push(async () => {
      await settle(job);
      jobs.delete(job);
      if (++tally.done === tally.total) Object.assign(tally, { done: 0, total: 0 });
      resolve();
    });
    if (workers < AT_ONCE) work();
  });
}

async function work() {
  for (workers++; waiting.length; changed()) await waiting.shift()();
  workers--;
}

async function withRetries(job, send) {
  const limit = server.state.max_megabytes;
  if (job.refusal) throw new Error(job.refusal);
  if (job.file.size > limit * 1e6) throw new Error(`over the limit of ${limit} MB`);
  for (let attempt = 1; ; attempt++) {
    try {
      return await send(job);
    } catch (error) {
      if (error.status !== 0) throw error;
      if (attempt === ATTEMPTS) throw new Error("the browser could not send it");
      await connected();
    }
  }
}

addEventListener(
  "beforeunload",
  (event) => jobs.size && !server.replaced && event.preventDefault(),
);
addEventListener("pagehide", () => unsent.set([...jobs].map(({ path }) => path)));

export function reportInterruptedUpload() {
  const paths = unsent.get() ?? [];
  const report = new Report();
  report.title = `The page was left before it had sent ${counted(paths.length, "file")}`;
  for (const path of paths) report.add(path);
  unsent.set([]);
}
