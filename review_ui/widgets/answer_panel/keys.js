// Which key means which answer.

const NAMED = {
  yes_no: { true: ["Y", "Yes"], false: ["N", "No"] },
  pair: { a: ["A", "Output A"], tie: ["T", "Tie"], b: ["B", "Output B"] },
};
const SKIPS = [
  { skipped: "cannot_judge", key: "X", name: "Cannot judge" },
  { skipped: "rubric_unclear", key: "U", name: "Rubric unclear" },
  { skipped: "not_applicable", key: "D", name: "Does not apply" },
];

function choicesOf(question) {
  const choices = question.choices.map(({ level, description }, at) => {
    const numbered = question.kind === "ordinal" ? [String(level), String(level)] : [String(at + 1), level];
    const [key, name] = NAMED[question.kind]?.[level] ?? numbered;
    return { score: level, key, name, description };
  });
  // As on the keyboard, 0 follows 9. That keeps ten answers to one key each.
  if (choices.length === 10 && choices[9].key === "10") choices[9].key = "0";
  return choices;
}

function skipsOf(question) {
  return SKIPS.filter((skip) => skip.skipped !== "not_applicable" || question.allow_not_applicable);
}

// Where a layout gives another character (Thai, Arabic, the French top row), the key's place decides.
function keyOf(event) {
  const place = /^(?:Digit|Key)(.)$/.exec(event.code)?.[1];
  if (event.key.length > 1) return event.key;
  return /^[a-z0-9-]$/i.test(event.key) ? event.key.toUpperCase() : (place ?? event.key);
}
