// Command pulumi-language-nodejs starts the Node SDK's own entry points for programs and policy packs.
//
// It stands in for Pulumi's language host, which is not published as a Go module, and serves only
// what new, preview, up, refresh and destroy need.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

type host struct {
	rpc.UnimplementedLanguageRuntimeServer
	engineAddress string
}

func main() {
	flag.String("root", "", "passed by the engine; ignored")
	flag.String("tracing", "", "passed by the engine; ignored")
	flag.Parse()
	h := &host{engineAddress: flag.Arg(0)}

	engine, engineGone := context.WithCancel(context.Background())
	if err := rpcutil.Healthcheck(engine, h.engineAddress, 2*time.Second, engineGone); err != nil {
		log.Fatal(err)
	}
	server, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(s *grpc.Server) error {
		rpc.RegisterLanguageRuntimeServer(s, h)
		return nil
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(server.Port) // The engine reads the port from the first line of output.
	<-engine.Done()
}

func (*host) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{Version: "0.0.0"}, nil
}

// GetRequiredPackages names none, because the providers are found on PATH.
func (*host) GetRequiredPackages(
	context.Context, *rpc.GetRequiredPackagesRequest,
) (*rpc.GetRequiredPackagesResponse, error) {
	return &rpc.GetRequiredPackagesResponse{}, nil
}
