// Runs a native program from this platform's package. hooks-forward has no launcher, because starting Node would cost
// far more than the verdict: `hooks-daemon install` puts the native one on PATH.
const { spawnSync } = require("node:child_process");

const FAILED = 2;

module.exports = function launch(program) {
  const name = `hooks-daemon-${process.platform}-${process.arch}`;
  let path;
  try {
    path = require.resolve(`${name}/bin/${program}`);
  } catch {
    console.error(`error: ${name} is not installed. There are packages for Linux and macOS, on x64 and arm64.`);
    process.exit(FAILED);
  }
  const { error, signal, status } = spawnSync(path, process.argv.slice(2), { stdio: "inherit" });
  if (error) console.error(`error: ${error.message}`);
  if (signal) process.kill(process.pid, signal);
  process.exitCode = status ?? FAILED;
};
