// The page's data, and the functions with which the other scripts build text and elements.
const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const records = document.querySelectorAll("script.record");

// Returns a template's pieces, with each {placeholder} replaced by its value, which may be an element.
function fillTemplate(template, values) {
  return template.split(/(\{\w+\})/).map((piece, at) => (at % 2 ? (values[piece.slice(1, -1)] ?? piece) : piece));
}

// The keys are those of _SCRIPT_MESSAGES in viewer.py.
const message = (key, values = {}) => fillTemplate(index.messages[key], values).join("");

// Text from a record is never inserted as HTML.
function createElement(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

const addElement = (parent, ...details) => parent.appendChild(createElement(...details));

function clearElement(id) {
  byId(id).replaceChildren();
  return byId(id);
}

// Returns a text with the number and the colour of a seat in front of it.
function seatLabel(seat, text = game.seats[seat], className = "who") {
  const label = createElement("span", className);
  addElement(label, "span", "swatch", seat + 1).style.background = index.colours[seat];
  label.append(text);
  return label;
}
