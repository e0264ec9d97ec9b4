// Command pulumi-language-nodejs starts the Node SDK's own entry points for programs, policy packs and components.
//
// It stands in for Pulumi's language host, which is not published as a Go module, and serves only
// what new, preview, up, refresh, destroy and a package from source need.
package main

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"openstack-compute/pulumi/internal/languagehost"
)

type host struct {
	languagehost.Base
	engineAddress string
}

func main() {
	languagehost.Serve(func(engineAddress string) rpc.LanguageRuntimeServer {
		return &host{engineAddress: engineAddress}
	})
}

// GetRequiredPackages names none, because the providers are found on PATH.
func (*host) GetRequiredPackages(
	context.Context, *rpc.GetRequiredPackagesRequest,
) (*rpc.GetRequiredPackagesResponse, error) {
	return &rpc.GetRequiredPackagesResponse{}, nil
}

func (*host) RunPlugin(req *rpc.RunPluginRequest, stream rpc.LanguageRuntime_RunPluginServer) error {
	if req.Kind == string(apitype.AnalyzerPlugin) {
		return runPolicyPack(req, stream)
	}
	return runProvider(req, stream)
}
