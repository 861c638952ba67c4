// Reads one call a line, as JSON, makes it through a real client, and prints one answer a line.
const { subscribe } = require("node:diagnostics_channel");
const { createRequire } = require("node:module");
const { createInterface } = require("node:readline");

const installed = createRequire(`${process.env.CLIENTS}/`);
let asSkeleton;
subscribe("http.client.request.start", ({ request }) => {
  asSkeleton = request.getHeader("x-morph-apply-context") !== undefined;
});

const clients = {
  async morph({ url, code, edit, instruction }) {
    const { applyEdit } = installed("@morphllm/morphsdk/tools/fastapply");
    const settings = { morphApiUrl: url, morphApiKey: "unused" };
    const answer = await applyEdit({ originalCode: code, codeEdit: edit, instruction }, settings);
    return { merged: answer.mergedCode, error: answer.error, asSkeleton };
  },
  async continue({ url, code, edit }) {
    const { constructLlmApi } = await import(installed.resolve("@continuedev/openai-adapters"));
    const api = constructLlmApi({ provider: "relace", apiBase: url, apiKey: "unused" });
    const prediction = code === null ? undefined : { type: "content", content: code };
    const body = { model: "auto", messages: [{ role: "user", content: edit }], prediction };
    return api.chatCompletionNonStream(body).then(
      (answer) => ({ merged: answer.choices[0].message.content }),
      (error) => ({ error: error.message }),
    );
  },
};

(async () => {
  for await (const line of createInterface({ input: process.stdin })) {
    const call = JSON.parse(line);
    console.log(JSON.stringify(await clients[call.client](call)));
  }
})();
