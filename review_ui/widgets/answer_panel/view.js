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
  const option = (choice, ...children) => {
    const chosen = Boolean(given) && ("score" in choice ? given.score === choice.score : given.skipped === choice.skipped);
    const made = button("score" in choice ? "choice" : "quiet", () => panel.answer(at, choice, `${at} ${choice.key}`), ...children);
    made.ariaPressed = String(chosen);
    return made;
  };
  const face = (choice) => {
    if (question.kind === "ordinal") return [choice.name];
    const name = element("span", { dir: "auto" }, element("b", {}, choice.name), listed && ` ${choice.description}`);
    return [keyCap(choice.key), name];
  };
  const described = choices.filter((choice) => choice.description && !listed);
  const current = at === panel.cursor;
  const skips = skipsOf(question).filter((skip) => current || skip.skipped === given?.skipped);
  return element(
    "section",
    { className: current ? "question current" : "question", role: "group", ariaLabel: question.question },
    prose("asks", question.question),
    element("div", { className: listed ? "choices listed" : "choices" }, ...choices.map((each) => option(each, ...face(each)))),
    described.length &&
      element("dl", {}, ...described.flatMap((each) => [element("dt", {}, each.name), element("dd", { dir: "auto" }, each.description)])),
    current && drawTypingHint(choices, panel.typed),
    drawDifference(choices, panel.data.differences[question.criterion]),
    skips.length && element("div", { className: "row" }, ...skips.map((each) => option(each, keyCap(each.key), each.name))),
  );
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
  const others = difference.others.map(name).join(", ");
  return element(
    "div",
    { className: "difference" },
    difference.reviewers_differ && element("b", {}, "Reviewers differ here too, so the judge may not be at fault."),
    element("b", {}, `You: ${name(difference.yours)} · Judge: ${name(difference.judge)}${others && ` · Other reviewers: ${others}`}`),
    difference.reason && prose("", difference.reason),
  );
}

function drawActions(panel) {
  const { task, back } = panel.data;
  const backButton = back && button("quiet", () => panel.leave(back), keyCap("←"), task ? "Back" : "Change an answer");
  if (!task) return [backButton];
  const onward = panel.complete
    ? button("onward", () => panel.goOn(), panel.changed ? "Save and go on" : "Go on", keyCap("Enter"))
    : button("quiet", () => panel.postpone(), keyCap("L"), "Later");
  return [backButton || element("span", {}), onward];
}
