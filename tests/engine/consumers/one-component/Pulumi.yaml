name: one-component
description: Someone else's project, an ES module that tsc compiles.
main: index.js
runtime:
  name: nodejs
  options:
    typescript: false
