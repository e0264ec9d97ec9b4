name: starter
description: One Deployment in TypeScript, with Pulumi's stock settings.
runtime: nodejs
