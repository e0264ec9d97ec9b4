export { type Release, releases } from "./entries";
export { checkLibvirtConf } from "./libvirt";
export { checkNovaConf } from "./nova";
