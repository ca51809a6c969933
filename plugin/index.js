require("../dist/plugin/main.js");
