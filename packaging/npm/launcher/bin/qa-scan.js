#!/usr/bin/env node
require("../launch.js")("qa-scan");
