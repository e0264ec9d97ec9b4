// Package languagehost has what the stand-ins for Pulumi's language hosts share.
// The real ones are not published as Go modules.
package languagehost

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

// Base answers only what the engine asks of every host.
type Base struct {
	rpc.UnimplementedLanguageRuntimeServer
}

func (Base) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{Version: "0.0.0"}, nil
}

// Serve answers the engine that started this process, until that engine is gone.
func Serve(newHost func(engineAddress string) rpc.LanguageRuntimeServer) {
	flag.String("root", "", "passed by the engine; ignored")
	flag.String("tracing", "", "passed by the engine; ignored")
	flag.Parse()
	engineAddress := flag.Arg(0)

	engine, engineGone := context.WithCancel(context.Background())
	if err := rpcutil.Healthcheck(engine, engineAddress, 2*time.Second, engineGone); err != nil {
		log.Fatal(err)
	}
	server, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(s *grpc.Server) error {
		rpc.RegisterLanguageRuntimeServer(s, newHost(engineAddress))
		return nil
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(server.Port) // The engine reads the port from the first line of output.
	<-engine.Done()
}
