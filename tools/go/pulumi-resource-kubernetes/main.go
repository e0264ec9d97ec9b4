// Command pulumi-resource-kubernetes serves Pulumi's Kubernetes provider.
//
// The provider's own command embeds a generated file that its Go module lacks. This one passes an
// empty schema instead, which only `pulumi import` and `.get()` would miss.
package main

import "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"

// version is the release that the commit in go.mod belongs to.
const version = "4.25.0"

func main() {
	provider.Serve("kubernetes", version, []byte("{}"), nil)
}
