// Command pulumi-language-go writes a Go SDK with Pulumi's own generator. It runs no program.
package main

import (
	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"openstack-compute/pulumi/internal/sdkhost"
)

func main() {
	sdkhost.Serve(func(pkg *schema.Package) (map[string][]byte, error) {
		return gogen.GeneratePackage("pulumi-language-go", pkg, nil)
	})
}
