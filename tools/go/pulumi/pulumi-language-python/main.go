// Command pulumi-language-python writes a Python SDK with Pulumi's own generator. It runs no program.
package main

import (
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"openstack-compute/pulumi/internal/sdkhost"
)

func main() {
	sdkhost.Serve(func(pkg *schema.Package) (map[string][]byte, error) {
		return python.GeneratePackage("pulumi-language-python", pkg, nil, nil)
	})
}
