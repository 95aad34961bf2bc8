// Sets `innerHTML`, but keeps the elements that stay, so that they need not be styled anew.

/**
 * @param {Element} place
 * @param {string} html
 */
export function redraw(place, html) {
  const parsed = document.createElement("template");
  parsed.innerHTML = html;
  copyChildren(place, parsed.content);
}

/**
 * @param {Element} old
 * @param {Node} fresh
 */
function copyChildren(old, fresh) {
  let kept = old.firstChild;
  let node = fresh.firstChild;
  while (kept || node) {
    const [nextKept, nextNode] = [kept?.nextSibling ?? null, node?.nextSibling ?? null];
    if (kept && node) copy(kept, node);
    else if (node) old.append(node);
    else kept?.remove();
    [kept, node] = [nextKept, nextNode];
  }
}

/**
 * @param {ChildNode} old
 * @param {ChildNode} fresh
 */
function copy(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old instanceof Text && fresh instanceof Text) {
    old.data = fresh.data;
  } else if (old instanceof Element && fresh instanceof Element && isAlike(old, fresh)) {
    for (const name of fresh.getAttributeNames()) {
      const value = fresh.getAttribute(name) ?? "";
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    copyChildren(old, fresh);
  } else {
    old.replaceWith(fresh);
  }
}

/**
 * With another id it is another control, and must not inherit the focus.
 * @param {Element} old
 * @param {Element} fresh
 */
const isAlike = (old, fresh) =>
  old.nodeName === fresh.nodeName &&
  old.id === fresh.id &&
  old.getAttributeNames().every((name) => fresh.hasAttribute(name));
