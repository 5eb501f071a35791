// promptfoo: `llm-rubric` for each criterion, with the outputs given, its cache off and no results written.
const { createInterface } = require("node:readline");
const { evaluate } = require("promptfoo");

async function grade({ model, concurrency, criteria, items }) {
  const assert = Object.values(criteria).map((wording) => ({
    type: "llm-rubric",
    value: `${wording}\nInput: {{input}}`,
    provider: `openai:chat:${model}`,
  }));
  const suite = { prompts: ["{{output}}"], providers: ["echo"], defaultTest: { assert } };
  const tests = items.map((vars) => ({ vars }));
  const run = await evaluate({ ...suite, tests }, { maxConcurrency: concurrency, cache: false });
  return run.results.filter((result) => result.success).length;
}

(async () => {
  const answer = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr); // Whatever it prints goes to its log.
  for await (const line of createInterface({ input: process.stdin })) answer(`${await grade(JSON.parse(line))}\n`);
})();
