package main

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// runProvider serves a package of components. As under the official host, it works in the calling program's folder.
func runProvider(req *rpc.RunPluginRequest, stream rpc.LanguageRuntime_RunPluginServer) error {
	streams, stdout, stderr, err := rpcutil.MakeRunPluginStreams(stream, false)
	if err != nil {
		return err
	}
	defer streams.Close()

	args := slices.Concat([]string{req.Info.ProgramDirectory}, req.Args)
	cmd := sdkCommand(stream.Context(), req.Info, nil, "run-plugin", args)
	cmd.Dir, cmd.Env = req.Pwd, slices.Concat(cmd.Env, req.Env)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	return cmd.Run()
}
