// The panel's state: a draft that survives a refresh, and one move at a time that is sent until it is handled.

// Nobody reads an item this fast, so a key that comes sooner was meant for the item before.
const UNSEEN_MS = 400;
const BOUNCE_MS = 150;
const RESEND_MS = 2000;
const LONGEST_SECONDS = 900;

const load = (storage, name) => JSON.parse(storage.getItem(name));

class Panel {
  constructor(parent) {
    this.head = element("header", {});
    this.questions = element("div", { className: "questions" });
    this.critique = element("textarea", { dir: "auto", rows: 2, maxLength: 20000, ariaLabel: "Critique" });
    this.critique.oninput = () => this.edit({ critique: this.critique.value.toWellFormed() });
    this.skips = element("div", { className: "row" });
    this.actions = element("div", { className: "row apart" });
    this.status = element("p", { className: "hint", role: "status" });
    const parts = [this.head, this.questions, this.skips, this.critique, this.actions, this.status];
    this.root = element("div", { className: "panel" }, ...parts);
    parent.append(this.root);

    this.listening = new AbortController();
    const options = { capture: true, signal: this.listening.signal };
    window.addEventListener("keydown", (event) => this.press(event), options);
    document.addEventListener("visibilitychange", () => this.countTime(document.hidden), options);
    this.resending = setInterval(() => this.resend(), RESEND_MS / 4);
  }

  update(data, send) {
    Object.assign(this, { data, send, outbox: `judge-move ${data.visitor}` });
    const move = load(sessionStorage, this.outbox);
    const handled = move?.id === data.handled;
    if (handled) {
      sessionStorage.removeItem(this.outbox);
      if (move.answers && !data.refused) localStorage.removeItem(`judge-draft ${move.task}`);
    }
    this.move = handled ? null : move;
    if (handled || !this.draft || this.shown !== data.task?.id) this.open(data.task);
    this.draw();
    this.resend();
  }

  open(task) {
    this.shown = task?.id;
    const saved = { answers: task?.answers ?? {}, critique: task?.critique ?? "" };
    this.saved = JSON.stringify(saved);
    const kept = load(localStorage, `judge-draft ${this.shown}`);
    // A draft is dropped if the item has since been answered on another device.
    this.draft = kept?.over === this.saved ? kept : { ...saved, over: this.saved, seconds: 0 };
    this.critique.value = this.draft.critique;
    const disputed = (task?.questions ?? []).findIndex((each) => Object.hasOwn(this.data.differences, each.criterion));
    this.cursor = Math.max(0, disputed, this.firstUnanswered());
    this.typed = "";
    this.since = performance.now();
    this.holdOff();
    this.content?.focus({ preventScroll: true });
    document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);
  }

  get content() {
    return document.querySelector(`[data-task="${this.shown}"]`);
  }

  get complete() {
    return this.firstUnanswered() < 0;
  }

  get changed() {
    return JSON.stringify({ answers: this.draft.answers, critique: this.draft.critique }) !== this.saved;
  }

  firstUnanswered() {
    return (this.data.task?.questions ?? []).findIndex((each) => !Object.hasOwn(this.draft.answers, each.criterion));
  }

  holdOff() {
    delete this.root.dataset.ready;
    clearTimeout(this.holding);
    this.holding = setTimeout(() => {
      if (this.data.task && !this.content) this.holdOff();
      else this.root.dataset.ready = this.shown ?? "";
    }, UNSEEN_MS);
  }

  // Each early press starts the wait again, so no burst of presses can run on into the next item.
  accepts() {
    if (this.move) return false;
    if ("ready" in this.root.dataset && (this.content || !this.data.task)) return true;
    this.holdOff();
    return false;
  }

  press(event) {
    if (!this.root.isConnected) return this.close();
    const [target, key] = [event.composedPath()[0], keyOf(event)];
    if (target === this.critique) {
      event.stopPropagation(); // Streamlit cannot see that this is a text field, and has shortcuts of its own.
      const saves = key === "Enter" && (event.ctrlKey || event.metaKey);
      if (event.isComposing || !(saves || key === "Escape")) return;
      this.content?.focus({ preventScroll: true });
      if (saves && this.complete) this.goOn();
      return event.preventDefault();
    }
    const belongsElsewhere = target.matches?.(key === "Enter" ? "input, textarea, button, a" : "input, textarea");
    if (belongsElsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    const act = this.actionFor(key);
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) act();
  }

  actionFor(key) {
    const { task, back } = this.data;
    if (key === "ArrowLeft") return back && (() => this.leave(back));
    if (!task) return null;
    const question = task.questions[this.cursor];
    const options = [...choicesOf(question), ...skipsOf(question)];
    const typed = key === "Enter" ? this.typed : this.typed + key;
    const begun = options.filter((option) => option.key.startsWith(typed));
    const exact = begun.find((option) => option.key === typed);
    if (exact && (begun.length === 1 || key === "Enter")) return () => this.answer(this.cursor, exact, typed);
    if (begun.length && key !== "Enter") return () => this.accepts() && this.point(this.cursor, typed);
    if (this.typed) return key.length === 1 || key === "Backspace" ? () => this.point(this.cursor) : null;
    return {
      Enter: () => this.goOn(),
      ArrowRight: () => this.goOn(),
      Backspace: () => this.point(Math.max(0, this.cursor - 1)),
      C: () => this.critique.focus(),
      L: () => this.postpone(),
    }[key];
  }

  answer(at, option, press) {
    const bounced = press === this.lastPress && performance.now() - this.lastPressAt < BOUNCE_MS;
    if (!this.accepts() || bounced) return;
    [this.lastPress, this.lastPressAt] = [press, performance.now()];
    const { questions } = this.data.task;
    const revising = this.complete;
    const answer = { score: option.score ?? null, skipped: option.skipped ?? null };
    this.edit({ answers: { ...this.draft.answers, [questions[at].criterion]: answer } });
    this.content?.focus({ preventScroll: true });
    if (!this.complete) this.point(this.firstUnanswered());
    else if (revising) this.point(Math.min(at + 1, questions.length - 1));
    else this.goOn();
  }

  point(cursor, typed = "") {
    Object.assign(this, { cursor, typed });
    this.draw();
  }

  edit(changes) {
    Object.assign(this.draft, changes);
    this.countTime(true);
    localStorage.setItem(`judge-draft ${this.shown}`, JSON.stringify(this.draft));
    this.actions.replaceChildren(...drawActions(this));
  }

  countTime(wasOnScreen) {
    if (wasOnScreen) this.draft.seconds += (performance.now() - this.since) / 1000;
    this.since = performance.now();
  }

  goOn() {
    if (this.complete) this.leave(this.data.onward);
  }

  postpone() {
    if (!this.complete) this.leave(null, true);
  }

  leave(to, later = false) {
    if (!this.accepts()) return;
    const { answers, critique, seconds } = this.draft;
    const saving = this.complete && this.changed && { answers, critique, seconds: Math.min(seconds, LONGEST_SECONDS) };
    this.move = { id: `${Date.now()} ${Math.random()}`, task: this.shown ?? null, to, later, ...saving };
    sessionStorage.setItem(this.outbox, JSON.stringify(this.move));
    this.sentAt = null;
    this.resend();
    this.draw();
  }

  resend() {
    if (!this.root.isConnected) return this.close();
    if (!this.move || (this.sentAt && performance.now() - this.sentAt < RESEND_MS)) return;
    if (this.sentAt) this.status.textContent = "Still saving. Your answer is kept here until the server has it.";
    this.sentAt = performance.now();
    this.send("move", this.move);
  }

  draw() {
    const { task, progress } = this.data;
    this.root.classList.toggle("finished", !task);
    this.root.ariaBusy = String(Boolean(this.move));
    this.critique.readOnly = Boolean(this.move);
    this.critique.placeholder = task?.revealed
      ? "Why do you differ? Press C to write, Ctrl+Enter to save."
      : "Critique, if you like, before your last answer. Press C to write, Esc when done.";
    const caveat = task?.revealed ? "Changes are kept, but do not count when the judge is tested." : "";
    if (!this.move) this.status.textContent = caveat;
    this.head.replaceChildren(...drawProgress(progress));
    const { scrollTop } = this.questions;
    this.questions.replaceChildren(...(task?.questions ?? []).map((each, at) => drawQuestion(this, each, at)));
    this.skips.replaceChildren(...drawSkips(this));
    this.actions.replaceChildren(...drawActions(this));
    const { offsetTop = 0, offsetHeight = 0 } = this.questions.children[this.cursor] ?? {};
    const showsItsEnd = offsetTop + offsetHeight - this.questions.clientHeight;
    this.questions.scrollTop = Math.min(offsetTop, Math.max(scrollTop, showsItsEnd));
  }

  close() {
    this.listening.abort();
    clearInterval(this.resending);
    this.root.remove();
  }
}

const panels = new WeakMap();

export default function ({ parentElement, data, setTriggerValue }) {
  if (!panels.get(parentElement)?.root.isConnected) panels.set(parentElement, new Panel(parentElement));
  panels.get(parentElement).update(data, setTriggerValue);
}
