// Here, "bedrock-stages" and its entries mean the current source, and never a build that may be stale.
// tsc and esbuild take that from tsconfig.json's `paths`. Node does not, so ts-node loads this first.
const Module = require("node:module");
const { join } = require("node:path");

const root = join(__dirname, "..");
const { paths } = require("../tsconfig.json").compilerOptions;
const resolveFilename = Module._resolveFilename;

Module._resolveFilename = function (request, ...rest) {
  const target = Object.hasOwn(paths, request) ? join(root, paths[request][0]) : request;
  return resolveFilename.call(this, target, ...rest);
};
