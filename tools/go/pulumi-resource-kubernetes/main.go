// Command pulumi-resource-kubernetes serves Pulumi's Kubernetes provider.
//
// The provider's own command embeds a generated file that its Go module lacks. This one passes a
// schema without resources instead, which only `pulumi import`, `.get()` and YAML programs would miss.
package main

import "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"

// version is the release that the commit in go.mod belongs to.
const version = "4.25.0"

// schema is enough for a YAML program to make a provider.
const schema = `{
	"name": "kubernetes",
	"version": "` + version + `",
	"provider": {"inputProperties": {"context": {"type": "string"}, "kubeconfig": {"type": "string"}}}
}`

func main() {
	provider.Serve("kubernetes", version, []byte(schema), nil)
}
