// Draws the panel. Strings are only ever appended as text nodes.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const keyCap = (key) => element("kbd", {}, key);
const prose = (className, text) => element("span", { className, dir: "auto" }, text);

function button(className, onclick, ...children) {
  return element("button", { className, onclick, type: "button" }, ...children);
}

function drawProgress({ title, done, total, words }) {
  const line = element("div", { className: "line" }, element("b", {}, title), element("span", {}, words));
  return [line, element("progress", { value: done, max: total || 1, ariaLabel: words })];
}

function drawQuestion(panel, question, at) {
  const given = panel.draft.answers[question.criterion];
  const choices = choicesOf(question);
  const listed = question.kind === "category";
  const buttons = choices.map((choice) => {
    const name = element("span", { dir: "auto" }, element("b", {}, choice.name), listed && ` ${choice.description}`);
    const face = question.kind === "ordinal" ? [name] : [keyCap(choice.key), name];
    const made = button("choice", () => panel.answer(at, choice, `${at} ${choice.key}`), ...face);
    return Object.assign(made, { ariaPressed: String(given?.score === choice.score) });
  });
  const legend = choices
    .filter((choice) => choice.description && !listed)
    .flatMap((choice) => [element("dt", {}, choice.name), element("dd", { dir: "auto" }, choice.description)]);
  const skip = SKIPS.find((each) => each.skipped === given?.skipped);
  return element(
    "section",
    { className: at === panel.cursor ? "question current" : "question", role: "group", ariaLabel: question.question },
    Object.assign(prose("asks", question.question), { onclick: () => panel.point(at) }),
    element("div", { className: listed ? "choices listed" : "choices" }, ...buttons),
    legend.length && element("dl", {}, ...legend),
    skip && element("b", { className: "skipped" }, skip.name),
    drawTypingHint(choices, at === panel.cursor && panel.typed),
    drawDifference(choices, panel.data.differences[question.criterion]),
  );
}

// They apply to the current question, but keep one place, so that nothing moves under a finger.
function drawSkips(panel) {
  const question = panel.data.task?.questions[panel.cursor];
  const draw = (skip) => button("quiet", () => panel.answer(panel.cursor, skip, skip.key), keyCap(skip.key), skip.name);
  return question ? skipsOf(question).map(draw) : [];
}

function drawTypingHint(choices, typed) {
  const hint = (text) => element("p", { className: "hint", role: "status" }, text);
  if (typed) return hint(`${typed}… type the rest, or press Enter.`);
  if (choices.some((choice) => choice.key.length > 1)) return hint("Type the number.");
  return choices[9]?.key === "0" && choices[9].name === "10" && hint("Press 0 for 10.");
}

function drawDifference(choices, difference) {
  if (!difference?.criterion) return null;
  const name = (level) => choices.find((choice) => choice.score === level).name;
  const said = [`You: ${name(difference.yours)}`, `Judge: ${name(difference.judge)}`];
  if (difference.others.length) said.push(`Other reviewers: ${difference.others.map(name).join(", ")}`);
  return element(
    "div",
    { className: "difference" },
    difference.reviewers_differ && element("b", {}, "Reviewers differ here too, so the judge may not be at fault."),
    element("b", {}, said.join(" · ")),
    difference.reason && prose("", difference.reason),
  );
}

function drawActions(panel) {
  const { task, back } = panel.data;
  const backButton = back && button("quiet", () => panel.leave(back), keyCap("←"), task ? "Back" : "Change an answer");
  if (!task) return backButton ? [backButton] : [];
  const onward = panel.complete
    ? button("onward", () => panel.goOn(), panel.changed ? "Save and go on" : "Go on", keyCap("Enter"))
    : button("quiet", () => panel.postpone(), keyCap("L"), "Later");
  return [backButton || element("span", {}), onward];
}
