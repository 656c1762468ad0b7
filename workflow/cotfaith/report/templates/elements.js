const byId = (id) => document.getElementById(id);

// Strings among the children become text nodes, so that a model's output is never read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

// What stands between backticks in the report's own words is code.
const prose = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part));
