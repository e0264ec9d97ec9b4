// Package sdkhost is a language host that serves `pulumi package gen-sdk` alone.
package sdkhost

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"openstack-compute/pulumi/internal/languagehost"
)

// Generator returns an SDK's files by their paths.
type Generator func(*schema.Package) (map[string][]byte, error)

type host struct {
	languagehost.Base
	generate Generator
}

func Serve(generate Generator) {
	languagehost.Serve(func(string) rpc.LanguageRuntimeServer { return host{generate: generate} })
}

func (h host) GeneratePackage(_ context.Context, req *rpc.GeneratePackageRequest) (*rpc.GeneratePackageResponse, error) {
	var spec schema.PackageSpec
	if err := json.Unmarshal([]byte(req.Schema), &spec); err != nil {
		return nil, err
	}
	pkg, err := schema.ImportSpec(spec, nil, schema.NewNullLoader(), schema.ValidationOptions{})
	if err != nil {
		return nil, err
	}
	files, err := h.generate(pkg)
	if err != nil {
		return nil, err
	}
	for name, content := range files {
		path := filepath.Join(req.Directory, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return nil, err
		}
	}
	return &rpc.GeneratePackageResponse{}, nil
}
