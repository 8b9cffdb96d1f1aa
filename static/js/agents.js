// Registers the tools that Python lists with WebMCP, for an agent in the user's browser.

/** @typedef {{name: string, description: string, inputSchema: object, annotations: object}} Listed */
/** @typedef {{registerTool(tool: object, options: {signal: AbortSignal}): Promise<void>}} ModelContext */

const UNFINISHED = { content: [{ type: "text", text: "The call was cancelled." }], isError: true };

/** @param {import("./dom.js").Act} act */
export function createAgents(act) {
  const { modelContext } = /** @type {{modelContext?: ModelContext}} */ (document);
  let offer = new AbortController();
  let calls = 0;

  /** @param {string} name @param {object} input @param {AbortSignal} [signal] */
  async function call(name, input, signal) {
    const number = ++calls;
    signal?.addEventListener("abort", () => act("agent_cancel", { number }));
    return (await act("agent_call", { number, name, arguments: input ?? {} })) ?? UNFINISHED;
  }

  return {
    hasWebMcp: () => Boolean(modelContext),
    /** Offers these tools in place of the earlier ones. @param {Listed[]} tools */
    async offerTools(tools) {
      offer.abort();
      offer = new AbortController();
      const registered = tools.map((tool) => {
        /** @param {object} input @param {{signal?: AbortSignal}} [options] */
        const execute = (input, options) => call(tool.name, input, options?.signal);
        return modelContext?.registerTool({ ...tool, execute }, { signal: offer.signal });
      });
      await Promise.allSettled(registered);
    },
  };
}
