#!/usr/bin/env node
// Starts the binary of this platform, which npm installs as an optional package.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

/** @type {NodeJS.Signals[]} */
const PASSED_ON = ["SIGINT", "SIGTERM", "SIGHUP"];

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(1);
}

/** @returns {string} */
function findBinary() {
  const name = `applenotes-recall-${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/applenotes`);
  } catch {
    return fail(`The package ${name} is missing. applenotes needs a Mac; there, install it again without --omit=optional.`);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
// A client that stops this process means to stop the server.
for (const signal of PASSED_ON) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(`applenotes could not start: ${error.message}. Install it again.`));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
