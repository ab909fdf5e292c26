// Builds elements, and updates a page in place so that focus, scrolling and selections survive.
// A string is only ever a text node.

const SVG_TAGS = new Set(["svg", "path"]);
const propsOf = new WeakMap();

/** `h("a.button", {href}, "text")`. The properties may be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const props = children[0]?.constructor === Object ? children.shift() : {};
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const child of nodes(children)) element.append(child);
  const { style = {}, class: more, value, checked, ...attributes } = props;
  if (classes.length || more) element.setAttribute("class", [...classes, more].join(" ").trim());
  for (const [name, given] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = given;
    else if (name.startsWith("aria-") ? given != null : given || given === 0) {
      element.setAttribute(name, given);
    }
  }
  for (const [name, given] of Object.entries(style)) element.style.setProperty(name, given);
  if (value !== undefined) element.value = value;
  if (checked !== undefined) element.checked = checked;
  propsOf.set(element, props);
  return element;
}

/** Makes the children of `parent` look like these, keeping the elements that are there. */
export function render(parent, ...children) {
  const wanted = nodes(children);
  const present = [...parent.childNodes];
  for (const [place, node] of wanted.entries()) {
    if (place < present.length) update(present[place], node);
    else parent.append(node);
  }
  for (const spare of present.slice(wanted.length)) spare.remove();
}

function nodes(children) {
  return children
    .flat(Infinity)
    .filter((child) => child != null && child !== false && child !== "")
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));
}

function update(old, fresh) {
  const [before, after] = [propsOf.get(old), propsOf.get(fresh)];
  if (old.nodeName !== fresh.nodeName || before?.key !== after?.key) {
    old.replaceWith(fresh);
  } else if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
  } else {
    copyAttributes(old, fresh);
    render(old, [...fresh.childNodes]);
    for (const name of Object.keys({ ...before, ...after })) {
      if (name.startsWith("on")) old[name] = after[name] ?? null;
    }
    // What someone is typing is left alone, unless the page itself changed its mind.
    const isStale = after.value !== before.value || old.nodeName === "SELECT";
    if (isStale && after.value !== undefined && old.value !== after.value) old.value = after.value;
    if (after.checked !== undefined) old.checked = after.checked;
    propsOf.set(old, after);
  }
}

function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name === "open" || old.getAttribute(name) === value) continue;
    // The content security policy refuses the attribute, and allows the property.
    if (name === "style") old.style.cssText = fresh.style.cssText;
    else old.setAttribute(name, value);
  }
}
