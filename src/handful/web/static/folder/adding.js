// Photos that are dropped or picked, on their way into the folder.

import { counted } from "../shared/dom.js";
import { ask, refresh } from "../shared/server.js";
import { jobs, upload } from "../shared/uploads.js";
import { classNames } from "./classes.js";
import { editsFinished, remember } from "./edits.js";

/** Into the class `label`; into the classes that their folders name; or else among the unsorted. */
export async function addFiles(files, { label = null, asClasses = false } = {}) {
  const edit = crypto.getRandomValues(new Uint32Array(4)).join("-");
  let created = [];

  async function plan(paths) {
    await editsFinished();
    const before = classNames();
    const planned = await ask("drops", { paths, edit, as_classes: asClasses });
    const labels = new Set(planned.map((each) => each.label));
    created = [...labels].filter((name) => name && !before.includes(name));
    refresh();
    return planned.map((each) => ({ ...each, label: label ?? each.label }));
  }

  async function send(job) {
    await editsFinished();
    const { label: sentTo, path, file } = job;
    const query = new URLSearchParams({
      name: path.split("/").pop(),
      edit,
      ...(sentTo && { label: sentTo }),
    });
    try {
      const { added, name } = await ask(`photos?${query}`, file);
      // After a lost reply, the copy that the server has is this very upload.
      return added || job.wasSent ? null : `is here already, as ${name}`;
    } catch (error) {
      job.wasSent = true;
      await editsFinished();
      if (job.label !== sentTo) return send(job);
      throw error;
    }
  }

  const added = await upload(files, { plan, send });
  if (added) remember({ id: edit, description: `Added ${counted(added)}` });
  else if (created.length) remember({ id: edit, description: `Created ${created.join(", ")}` });
  await refresh();
}

/** Photos that are on their way to a class follow it to its new name. */
export function followRename(name, to) {
  for (const job of jobs) if (job.label === name) job.label = to;
}
