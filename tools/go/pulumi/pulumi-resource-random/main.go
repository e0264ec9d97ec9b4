// Command pulumi-resource-random stands in for Pulumi's random provider, which is not published as
// a Go module. It knows RandomUuid alone.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/google/uuid"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

const randomUUID = "random:index/randomUuid:RandomUuid"

type random struct {
	rpc.UnimplementedResourceProviderServer
}

func main() {
	serve := func(*provider.HostClient) (rpc.ResourceProviderServer, error) { return random{}, nil }
	if err := provider.Main("random", serve); err != nil {
		log.Fatal(err)
	}
}

func (random) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{Version: "4.21.6"}, nil
}

// Configure does not claim to support previews, so the engine leaves a new UUID unknown in one.
func (random) Configure(context.Context, *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	return &rpc.ConfigureResponse{}, nil
}

func (random) Check(_ context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	if req.Type != randomUUID {
		return nil, fmt.Errorf("this stand-in for the random provider has no %s", req.Type)
	}
	return &rpc.CheckResponse{Inputs: req.News}, nil
}

func (random) Diff(_ context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	if proto.Equal(req.Olds.GetFields()["keepers"], req.News.GetFields()["keepers"]) {
		return &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE}, nil
	}
	return &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_SOME, Replaces: []string{"keepers"}}, nil
}

func (random) Create(_ context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	id := uuid.NewString()
	return &rpc.CreateResponse{Id: id, Properties: outputs(id, req.Properties)}, nil
}

// Read serves refresh, and import, which has no inputs.
func (random) Read(_ context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	inputs := &structpb.Struct{Fields: req.Inputs.GetFields()}
	return &rpc.ReadResponse{Id: req.Id, Properties: outputs(req.Id, inputs), Inputs: inputs}, nil
}

func (random) Delete(context.Context, *rpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

func outputs(id string, inputs *structpb.Struct) *structpb.Struct {
	fields := map[string]*structpb.Value{"result": structpb.NewStringValue(id)}
	if keepers, ok := inputs.GetFields()["keepers"]; ok {
		fields["keepers"] = keepers
	}
	return &structpb.Struct{Fields: fields}
}
