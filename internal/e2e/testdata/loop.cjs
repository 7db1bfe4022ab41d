// Holds the conversations on standard input through the API named, and prints their transcripts.
// Each API's function streams one answer, adds it and its tools' results to the history, and returns its text.
const { readFileSync } = require("node:fs");
const { OpenAI } = require("openai");
const { Anthropic } = require("@anthropic-ai/sdk");

const openai = new OpenAI({ maxRetries: 0 });
const anthropic = new Anthropic({ maxRetries: 0 });
const schema = { type: "object", properties: { query: { type: "string" } }, required: ["query"] };
const tool = { name: "lookup", description: "Searches the customer list." };

const apis = {
  async chat(history, lookup) {
    const tools = [{ type: "function", function: { ...tool, parameters: schema } }];
    const message = await openai.chat.completions.stream({ model: "gpt-4o", messages: history, tools }).finalMessage();
    history.push(message);
    for (const call of message.tool_calls ?? []) {
      history.push({ role: "tool", tool_call_id: call.id, content: lookup(JSON.parse(call.function.arguments)) });
    }
    return message.content;
  },

  async responses(history, lookup) {
    const tools = [{ type: "function", ...tool, parameters: schema }];
    const stream = openai.responses.stream({ model: "gpt-4o", input: history, tools });
    let text = "";
    stream.on("response.output_text.delta", (event) => (text += event.delta));
    const { output } = await stream.finalResponse();
    history.push(...output);
    for (const call of output.filter((item) => item.type === "function_call")) {
      history.push({ type: "function_call_output", call_id: call.call_id, output: lookup(JSON.parse(call.arguments)) });
    }
    return text;
  },

  async messages(history, lookup) {
    const tools = [{ ...tool, input_schema: schema }];
    const stream = anthropic.messages.stream({ model: "claude-sonnet-5-5", max_tokens: 100, messages: history, tools });
    const { content } = await stream.finalMessage();
    history.push({ role: "assistant", content });
    for (const call of content.filter((block) => block.type === "tool_use")) {
      history.push({ role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content: lookup(call.input) }] });
    }
    return content.map((block) => block.text ?? "").join("");
  },
};

async function converse(step, { turns, result }) {
  const [history, queries, answers] = [[], [], []];
  const lookup = ({ query }) => {
    queries.push(query);
    return result;
  };
  for (const turn of turns) {
    history.push({ role: "user", content: turn });
    let asked, text;
    do {
      asked = queries.length;
      text = await step(history, lookup);
    } while (queries.length > asked);
    answers.push(text);
  }
  return { queries, answers };
}

(async () => {
  const transcripts = [];
  for (const conversation of JSON.parse(readFileSync(0, "utf8"))) {
    transcripts.push(await converse(apis[process.argv[2]], conversation).catch((error) => ({ error: String(error) })));
  }
  console.log(JSON.stringify(transcripts));
})();
