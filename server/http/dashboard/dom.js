// Strings only ever become text nodes, so no name can bring markup into the page.

/** Makes an element. Children are nodes, strings or arrays of them; false and null are left out. */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat(2).filter((child) => child !== false && child !== null));
  return node;
}

/** Leaves the panel alone if nothing changed, which keeps a reader's selection. */
export function show(id, children, ifEmpty) {
  const panel = document.getElementById(id);
  const fresh = panel.cloneNode();
  fresh.append(...(children.length > 0 ? children : [element("p", "empty", ifEmpty)]));
  if (!fresh.isEqualNode(panel)) panel.replaceChildren(...fresh.childNodes);
}

const TONES = {
  good: ["live", "running", "trusted", "confirmed", "correct", "agreed"],
  warn: ["paused", "disputed", "declined", "unapproved"],
  bad: ["quarantined", "revoked", "banned", "wrong"],
};

export function badge(word) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(word)) ?? "";
  return element("span", `badge ${tone}`, word);
}

/** A bar of [class, share of 1] segments. */
export function bar(segments) {
  const parts = segments.map(([className, share]) => {
    const part = element("span", className);
    part.style.width = `${100 * Math.max(share || 0, 0)}%`;
    return part;
  });
  return element("div", "bar", parts);
}

/** Gives a select these [value, label] choices, and keeps the one chosen if it is still there. */
export function offer(select, choices) {
  const values = choices.map(([value]) => value);
  if (values.join() === [...select.options].map((option) => option.value).join()) return;
  const chosen = select.value;
  select.replaceChildren(...choices.map(([value, label]) => new Option(label, value)));
  if (values.includes(chosen)) select.value = chosen;
}
