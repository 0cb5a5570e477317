// Runs the engine of a Perfetto UI outside a browser. Each line of standard input is a request in base64, and each
// line of standard output is all that the engine answered to it.
//
//   node relay.js PATH/engine_bundle.js

const fs = require("node:fs");
const path = require("node:path");
const readline = require("node:readline");
const vm = require("node:vm");

const bundle = process.argv[2];

// The bundle is a web worker, which fetches its WebAssembly from beside itself.
globalThis.self = globalThis;
globalThis.location = { href: "file:///" };
globalThis.importScripts = () => {};
globalThis.XMLHttpRequest = class {
  open(_method, address) {
    this.response = fs.readFileSync(path.join(path.dirname(bundle), path.basename(address)));
  }
  send() {}
};
vm.runInThisContext(fs.readFileSync(bundle, "utf8"));

setTimeout(() => {
  const answers = [];
  const port = { postMessage: (bytes) => answers.push(Buffer.from(bytes)) };

  globalThis.onmessage({ data: port });
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    port.onmessage({ data: Buffer.from(line, "base64") });
    process.stdout.write(`${Buffer.concat(answers.splice(0)).toString("base64")}\n`);
  });
});
