name: shapes
description: Someone else's program, which tries every way to make a privileged container.
main: index.ts
runtime:
  name: nodejs
  options:
    typescript: false
    nodeargs: --require tsx/cjs
