"""The bench: the operator's judges, and the choice among them for each item."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial

from judge.core.cost import CostEstimate, total_cost
from judge.core.errors import BadInput, Problem, Unavailable
from judge.core.grade import Grade
from judge.core.identity import identify, relation
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.core.verdict import decide
from judge.grading.breaker import Breaker, PassedOver, Watched
from judge.grading.cache import Cache, Cached, Flight, MemoryCache
from judge.grading.cascade import Cascade, looks_sure
from judge.grading.cross_model import Eligible, eligible, producers_of
from judge.grading.embedded import EmbeddedJudge
from judge.grading.grades import answered, failed
from judge.grading.judge import Judge
from judge.grading.model_judge import ModelJudge
from judge.grading.pairs import BothOrders
from judge.grading.panel import Panel, closest
from judge.grading.prompt import prompt_for
from judge.grading.required import RequiredFields, missing_fields, without
from judge.grading.samples import Sampled
from judge.llm.call import Completion, count_tokens
from judge.llm.model import Model
from judge.settings import Settings

EMBEDDED = "embedded/"
REPLY_TOKENS_PER_CRITERION = 60
_SELF_GRADING = Problem(
    code="self_grading",
    message="Every judge allowed here wrote this output, and no model grades its own. Add another to JUDGE_MODELS, "
    "or, if two models only have similar names, say what each is under [aliases] in judge.toml.",
)


class Bench:
    """Use it from one event loop."""

    def __init__(self, settings: Settings, cache: Cache | None = None) -> None:
        self._settings, self._cache = settings, MemoryCache() if cache is None else cache
        self._names = tuple(dict.fromkeys(settings.models))
        slots = asyncio.Semaphore(settings.concurrency)
        self._models = {name: Model(name, settings, slots) for name in self._names if not name.startswith(EMBEDDED)}
        self._breaker = Breaker()
        self._flights: dict[str, Flight] = {}
        self._eligible = lru_cache(maxsize=1024)(partial(eligible, aliases=settings.aliases))
        self._identify = lru_cache(maxsize=1024)(partial(identify, aliases=settings.aliases))

    @property
    def writer(self) -> str | None:
        """The model that `write` asks first. The embedded judge cannot write."""
        return next(iter(self._models), None)

    def validate(self, rubric: Rubric, pinned: str | None = None) -> None:
        """Refuse judges that the operator has not configured."""
        for name in [pinned] if pinned else rubric.judge.models:
            if name not in self._names:
                raise BadInput(
                    f"{name!r} is not a configured judge. Use {', '.join(self._names)}, or add it to JUDGE_MODELS."
                )

    async def grade(
        self,
        rubric: Rubric,
        item: Item,
        *,
        pinned: str | None = None,
        also_written_by: Sequence[str] = (),
        sure: Callable[[Grade], bool | None] | None = None,
        fresh: bool = False,
    ) -> Grade:
        """A judge's failure is a grade with `error` set. Checks are not run here.

        `also_written_by` names the producers of whatever this item is compared with, so that both get one judge.
        `sure` says whether a cascade may stop at a grade, or None where it cannot tell. `fresh` bypasses the cache.
        """
        names = self._choose(rubric, item, pinned, also_written_by)

        def finish(grade: Grade) -> Grade:
            return self._finish(rubric, item, grade, [*names.preferred, *names.reserve])

        def accepts(grade: Grade) -> bool:
            said = sure(finish(grade)) if sure else None
            return looks_sure(rubric, grade) if said is None else said

        if not rubric.criteria:
            return finish(answered(rubric, item, "checks", {}))
        if not names.preferred:
            return finish(failed(rubric, item, "none", _SELF_GRADING))
        # What is compared, or graded again, must not change judge because of how other items fared.
        down = [] if also_written_by or fresh else self._down(rubric, names)

        def line_up(tier: list[str]) -> list[Judge]:
            return [
                self._cache_only(name, rubric) if name in down else self._judge(name, rubric, fresh=fresh)
                for name in tier
            ]

        judges = line_up(names.preferred)
        if len(judges) > 1 and rubric.judge.mode != "first":
            judges = [Panel(judges) if rubric.judge.mode == "panel" else Cascade(judges, accepts)]
        judges += line_up(names.reserve)
        if rubric.judge.mode == "first":  # a cascade's early stage is not trusted alone
            judges += [self._judge(name, rubric, fresh=fresh) for name in down]
        return finish(await RequiredFields(Cascade(judges)).grade(rubric, item))

    def estimate(self, rubric: Rubric, items: Iterable[Item], *, pinned: str | None = None) -> CostEstimate:
        """Calls no model. It does load litellm for its price list, which takes seconds."""
        calls, read, written = Counter[str](), Counter[str](), Counter[str]()
        for item in items:
            missing = missing_fields(rubric, item)
            if len(missing) == len(rubric.criteria):
                continue
            asked = without(rubric, frozenset(missing)) if missing else rubric
            tokens = sum(count_tokens(message["content"]) for message in prompt_for(asked).messages(item))
            names = self._choose(rubric, item, pinned, ()).preferred
            for name in names[:1] if rubric.judge.mode == "first" else names:
                times = (2 if rubric.compare else 1) * (rubric.judge.samples if name in self._models else 1)
                calls[name] += times
                read[name] += times * tokens
                written[name] += times * REPLY_TOKENS_PER_CRITERION * len(asked.criteria)
        prices = {name: self._models[name].price(read[name], written[name]) for name in calls if name in self._models}
        unpriced = [name for name, usd in prices.items() if usd is None]
        return CostEstimate(
            calls=calls.total(),
            input_tokens=read.total(),
            output_tokens=written.total(),
            usd=None if unpriced else sum(filter(None, prices.values())),
            unpriced=unpriced,
        )

    async def write(self, prompt: str, *, model: str | None = None, max_tokens: int = 4000) -> str:
        """Free text from a configured model, by default the first that answers. Raises Unavailable if none does."""
        writers = [writer for name, writer in self._models.items() if model in (None, name)]
        if not writers:
            raise BadInput(f"{model or 'The embedded judge'} cannot write text here. Add a chat model to JUDGE_MODELS.")
        failures = []
        for writer in writers:
            messages = [{"role": "user", "content": prompt}]
            outcome = await writer.ask(messages, Completion.whole_text, max_tokens=max_tokens)
            if not outcome.error:
                return outcome.answer or ""
            failures.append(f"{writer.name}: {outcome.error.message}")
        raise Unavailable(" ".join(failures))

    async def aclose(self) -> None:
        """Stop the calls that are still in flight."""
        tasks = [flight.task for flight in self._flights.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._flights.clear()

    def _choose(self, rubric: Rubric, item: Item, pinned: str | None, others: Sequence[str]) -> Eligible:
        self.validate(rubric, pinned)
        allowed = (pinned,) if pinned else tuple(dict.fromkeys(rubric.judge.models)) or self._names
        return self._eligible(allowed, frozenset(filter(None, [*producers_of(rubric, item), *others])))

    def _down(self, rubric: Rubric, names: Eligible) -> list[str]:
        """The judges to pass over. A panel needs every member, and a cascade its last stage."""
        movable = {"first": [*names.preferred, *names.reserve][:-1], "cascade": names.preferred[:-1], "panel": []}
        return [name for name in movable[rubric.judge.mode] if self._breaker.passes_over(name)]

    def _judge(self, name: str, rubric: Rubric, *, fresh: bool) -> Judge:
        judge: Judge
        if model := self._models.get(name):
            samples = rubric.judge.samples
            judge = Sampled(ModelJudge(model, sampling=True), samples) if samples > 1 else ModelJudge(model)
        else:
            judge = EmbeddedJudge(name)
        judge = Watched(BothOrders(judge) if rubric.compare else judge, self._breaker)
        return judge if fresh else Cached(judge, self._cache, self._flights, self._setup(name, rubric))

    def _cache_only(self, name: str, rubric: Rubric) -> Judge:
        """An item keeps the judge that has answered it before. Its flights are its own, as nobody may share a miss."""
        return Cached(PassedOver(name), self._cache, {}, self._setup(name, rubric))

    def _setup(self, name: str, rubric: Rubric) -> object:
        """All that shapes a judge's answer besides its name and the prompt."""
        if name not in self._models:
            return [criterion.requires for criterion in rubric.criteria.values()]  # they decide what it is shown
        samples = rubric.judge.samples
        # Whether samples are split depends on the pass marks.
        marks = [criterion.pass_at for criterion in rubric.criteria.values()] if samples > 1 else None
        return samples, marks, self._models[name].address, self._settings.aliases.get(name)

    def _finish(self, rubric: Rubric, item: Item, grade: Grade, names: list[str]) -> Grade:
        authors = [self._identify(name) if name else None for name in producers_of(rubric, item)]
        members = {name for answer in grade.criteria.values() for name in answer.members or ()} or {grade.judge}
        content_hash = item.content_hash
        facts = {
            "item_id": item.item_id or content_hash,
            "content_hash": content_hash,
            "rubric_version": rubric.version,
            "language": item.language,
            "cross_model": closest(relation(self._identify(name), authors) for name in names if name in members),
            "cost_usd": total_cost(grade.attempts),
        }
        return decide(rubric, grade.model_copy(update=facts))
