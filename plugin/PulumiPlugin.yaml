runtime:
  name: nodejs
  options:
    packagemanager: npm
    typescript: false
requiredPulumiVersion: ">=3.248.0"
