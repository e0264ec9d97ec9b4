const k8s = require("@pulumi/kubernetes");

for (const object of require(process.env.OBJECTS)) {
  const [version, group = "core"] = object.apiVersion.split("/").reverse();
  const Resource = k8s[group.split(".")[0]]?.[version]?.[object.kind] ?? k8s.apiextensions.CustomResource;
  new Resource(object.metadata.name, object);
}
