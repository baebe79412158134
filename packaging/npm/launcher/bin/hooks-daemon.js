#!/usr/bin/env node
require("../launch.js")("hooks-daemon");
