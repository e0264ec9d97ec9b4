name: whole-stack
description: Someone else's project with Pulumi's stock settings, under which ts-node checks its types.
runtime: nodejs
