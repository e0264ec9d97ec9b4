name: floor
description: Registers ready-made objects, and does nothing else.
main: index.js
runtime:
  name: nodejs
  options:
    typescript: false
