// Lists and calls tools with the official client: node client.js SERVER_JSON MODE
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [server, mode] = [JSON.parse(process.argv[2]), process.argv[3]];
const transport = server.url
  ? new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: server.headers } })
  : new StdioClientTransport(server);
const client = new Client({ name: "tests", version: "1" }, { versionNegotiation: { mode } });
await client.connect(transport);

const { tools } = await client.listTools();
const stored = await client.callTool({ name: "memory_store", arguments: { content: "Zoë keeps a quokka." } });
const found = await client.callTool({ name: "memory_retrieve", arguments: { query: "quokka" } });
const refused = await client.callTool({ name: "memory_retrieve", arguments: { query: "quokka", limit: 99 } });
console.log(
  JSON.stringify({
    revision: client.getNegotiatedProtocolVersion(),
    tools: tools.length,
    found: found.structuredContent.memories[0].id === stored.structuredContent.id,
    refused: refused.isError,
  }),
);
await client.close();
