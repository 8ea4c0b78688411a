// Runs the site's own device check.

/**
 * The outcome's `device` is the text that the page offers for a bug report.
 * @returns {Promise<Outcome>}
 */
export async function runCheck() {
  const frame = Object.assign(document.createElement("iframe"), { src: "/site/lessons.html#device" });
  document.body.append(frame);
  /** @param {string} selector */
  const find = async (selector) => {
    while (!frame.contentDocument?.querySelector(selector)) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return /** @type {HTMLTextAreaElement} */ (frame.contentDocument.querySelector(selector));
  };
  (await find("button.run")).click();
  const { value } = await find(".check-result textarea");
  return { scoring: 0, first: 0, finished: 0, samples: [], device: value };
}
